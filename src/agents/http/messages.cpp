// Anthropic's Messages API.
#include "agents/catalog.hpp"
#include "agents/http/wire.hpp"

namespace cs::agents {
namespace {

std::vector<std::string> messages_headers(const std::optional<std::string>& key) {
  std::vector<std::string> headers = {"anthropic-version: 2023-06-01"};
  if (key) headers.push_back("x-api-key: " + *key);
  return headers;
}

json::Value cache_marker() { return json::object({{"type", "ephemeral"}}); }

json::Value text_block(std::string_view text, bool cached) {
  auto block = json::object({{"type", "text"}, {"text", text}});
  if (cached) block.set("cache_control", cache_marker());
  return block;
}

// Of the four cache breakpoints allowed, the system text and the prefix serve other questions. The
// prompt and the latest tool result serve this one's later turns; writing them costs a quarter more,
// so they are marked only where such turns can follow.
json::Value messages_request(const Exchange& exchange) {
  const auto& question = exchange.question;
  auto content = json::array();
  for (const auto part : exchange.user_parts()) {
    const bool is_prompt = part.data() == question.prompt.data();
    content.push(text_block(part, part.data() == question.prefix.data() || (is_prompt && exchange.offers_tools())));
  }
  auto messages = json::array();
  messages.push(json::object({{"role", "user"}, {"content", std::move(content)}}));
  for (const auto& message : exchange.history) messages.push(message);

  auto output =
      json::object({{"format", json::object({{"type", "json_schema"}, {"schema", schema_value(question.schema)}})}});
  if (const auto effort = effort_of(exchange.agent); !effort.empty()) output.set("effort", effort);
  auto body = json::object({{"model", model_of(exchange.agent)}, {"max_tokens", exchange.max_tokens}});
  body.set("output_config", std::move(output));
  if (exchange.offers_tools()) {
    body.set("tools", json::array_of(question.tools, [](const Tool& tool) {
               return json::object({{"name", tool.name},
                                    {"description", tool.description},
                                    {"input_schema", schema_value(tool.parameters)}});
             }));
    if (!exchange.may_call_tools) body.set("tool_choice", json::object({{"type", "none"}}));
    if (exchange.may_call_tools && !exchange.history.empty()) body.set("cache_control", cache_marker());
  }
  if (!question.system.empty()) body.set("system", json::array({text_block(question.system, true)}));
  body.set("messages", std::move(messages));
  return body;
}

Usage messages_usage(const json::View& reply) { return anthropic_usage(reply["usage"]); }

Turn messages_turn(const json::View& reply) {
  Turn turn;
  const auto stop = reply["stop_reason"].text();
  // Any other reason, documented or new, may come with JSON that parses but is not the answer.
  if (stop != "end_turn" && stop != "tool_use") turn.stop = Turn::Stop::unfinished;
  if (stop == "max_tokens" || stop == "model_context_window_exceeded") turn.stop = Turn::Stop::cut_off;
  if (stop == "refusal") turn.stop = Turn::Stop::refused;
  for (const auto& block : reply["content"].items()) {
    const auto type = block["type"].text();
    if (type == "text") turn.text += block["text"].text();
    if (type == "tool_use") turn.calls.push_back({block["id"].str(), block["name"].str(), block["input"].dump()});
  }
  if (stop == "tool_use" && turn.calls.empty()) turn.stop = Turn::Stop::unfinished;
  // Thinking blocks have to come back exactly as they were.
  if (!turn.calls.empty()) turn.echo.push_back(json::object({{"role", "assistant"}, {"content", reply["content"]}}));
  return turn;
}

std::vector<json::Value> messages_results(const std::vector<ToolCall>& calls) {
  auto blocks = json::array_of(calls, [](const ToolCall& call) {
    return json::object({{"type", "tool_result"}, {"tool_use_id", call.id}, {"content", call.result}});
  });
  std::vector<json::Value> messages;
  messages.push_back(json::object({{"role", "user"}, {"content", std::move(blocks)}}));
  return messages;
}

}  // namespace

const Wire& messages_wire() {
  static constexpr Wire wire{"/v1/messages", messages_headers, messages_request,
                             messages_usage, messages_turn,    messages_results};
  return wire;
}

}  // namespace cs::agents
