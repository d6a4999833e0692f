// Chat completions, in the part of the format that compatible servers have in common.
#include "agents/catalog.hpp"
#include "agents/http/wire.hpp"
#include "core/text.hpp"

namespace cs::agents {
namespace {

bool is_openai_reasoner(std::string_view model) {
  return text::is_one_of(model.substr(0, 5), {"gpt-5", "gpt-6"}) ||
         text::is_one_of(model.substr(0, model.find('-')), {"o1", "o3", "o4"});
}

json::Value chat_request(const Exchange& exchange) {
  const auto& question = exchange.question;
  // Some servers ignore response_format, or enforce it without showing it to the model.
  const auto system = fmt::format("{}\n\nAnswer with one JSON object in this schema:\n{}", question.system,
                                  json::Document(question.schema, "a schema").root().dump());
  auto messages = json::array();
  messages.push(json::object({{"role", "system"}, {"content", system}}));
  std::string user;
  for (const auto part : exchange.user_parts()) user.append(user.empty() ? "" : "\n\n").append(part);
  messages.push(json::object({{"role", "user"}, {"content", std::move(user)}}));
  for (const auto& message : exchange.history) messages.push(message);

  auto body = json::object({{"model", model_of(exchange.agent)}});
  auto schema = json::object({{"name", "answer"}, {"strict", true}, {"schema", schema_value(question.schema)}});
  body.set("response_format", json::object({{"type", "json_schema"}, {"json_schema", std::move(schema)}}));
  // OpenAI's reasoning models refuse the older name, and some other servers ignore the newer.
  const bool newer = exchange.refuses_max_tokens || is_openai_reasoner(model_of(exchange.agent));
  body.set(newer ? "max_completion_tokens" : "max_tokens", exchange.max_tokens);
  if (const auto effort = effort_of(exchange.agent); !effort.empty()) body.set("reasoning_effort", effort);
  if (exchange.offers_tools()) {
    body.set(
        "tools", json::array_of(question.tools, [](const Tool& tool) {
          auto function = json::object(
              {{"name", tool.name}, {"description", tool.description}, {"parameters", schema_value(tool.parameters)}});
          return json::object({{"type", "function"}, {"function", std::move(function)}});
        }));
    if (!exchange.may_call_tools) body.set("tool_choice", "none");
  }
  body.set("messages", std::move(messages));
  return body;
}

Usage chat_usage(const json::View& reply) {
  const auto usage = reply["usage"];
  const auto details = usage["prompt_tokens_details"];
  return openai_usage(usage["prompt_tokens"], details["cached_tokens"], details["cache_write_tokens"],
                      usage["completion_tokens"]);
}

Turn chat_turn(const json::View& reply) {
  Turn turn;
  const auto choice = reply["choices"].at(0);
  const auto message = choice["message"];
  const auto finish = choice["finish_reason"].text();
  // Servers have names of their own, both for a natural end and for giving up.
  if (finish != "stop" && finish != "eos" && finish != "eos_token") turn.stop = Turn::Stop::unfinished;
  if (finish == "tool_calls" && !message["tool_calls"].items_or_none().empty()) turn.stop = Turn::Stop::done;
  if (finish == "length" || finish == "model_length") turn.stop = Turn::Stop::cut_off;
  if (finish == "content_filter" || !message["refusal"].str_or().empty()) turn.stop = Turn::Stop::refused;
  turn.text = message["content"].str_or();
  for (const auto& call : message["tool_calls"].items_or_none()) {
    turn.calls.push_back({call["id"].str(), call["function"]["name"].str(), call["function"]["arguments"].str()});
  }
  if (!turn.calls.empty()) turn.echo.emplace_back(message);
  return turn;
}

std::vector<json::Value> chat_results(const std::vector<ToolCall>& calls) {
  std::vector<json::Value> messages;
  messages.reserve(calls.size());
  for (const auto& call : calls) {
    messages.push_back(json::object({{"role", "tool"}, {"tool_call_id", call.id}, {"content", call.result}}));
  }
  return messages;
}

}  // namespace

const Wire& chat_wire() {
  static constexpr Wire wire{"/chat/completions", bearer_headers, chat_request, chat_usage, chat_turn, chat_results};
  return wire;
}

}  // namespace cs::agents
