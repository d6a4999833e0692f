// OpenAI's Responses API.
#include <algorithm>

#include "agents/catalog.hpp"
#include "agents/http/wire.hpp"

namespace cs::agents {
namespace {

json::Value responses_request(const Exchange& exchange) {
  const auto& question = exchange.question;
  auto content = json::array_of(exchange.user_parts(), [&](std::string_view part) {
    auto block = json::object({{"type", "input_text"}, {"text", part}});
    // OpenAI's own breakpoint, at the end of the input, serves only this question's later turns.
    if (exchange.marks_prefix && part.data() == question.prefix.data() && is_recent_gpt(exchange.agent)) {
      block.set("prompt_cache_breakpoint", json::object({{"mode", "explicit"}}));
    }
    return block;
  });
  auto input = json::array();
  input.push(json::object({{"role", "user"}, {"content", std::move(content)}}));
  for (const auto& item : exchange.history) input.push(item);

  // Without "store": false, OpenAI would keep the user's code for later retrieval.
  auto body =
      json::object({{"model", model_of(exchange.agent)}, {"store", false}, {"max_output_tokens", exchange.max_tokens}});
  body.set("text", json::object({{"format", json::object({{"type", "json_schema"},
                                                          {"name", "answer"},
                                                          {"strict", true},
                                                          {"schema", schema_value(question.schema)}})}}));
  if (const auto effort = effort_of(exchange.agent); !effort.empty()) {
    body.set("reasoning", json::object({{"effort", effort}}));
  }
  if (exchange.offers_tools()) {
    body.set("tools", json::array_of(question.tools, [](const Tool& tool) {
               return json::object({{"type", "function"},
                                    {"name", tool.name},
                                    {"description", tool.description},
                                    {"parameters", schema_value(tool.parameters)},
                                    {"strict", true}});
             }));
    if (!exchange.may_call_tools) body.set("tool_choice", "none");
  }
  if (!question.system.empty()) body.set("instructions", question.system);
  body.set("input", std::move(input));
  return body;
}

Usage responses_usage(const json::View& reply) {
  const auto usage = reply["usage"];
  const auto details = usage["input_tokens_details"];
  return openai_usage(usage["input_tokens"], details["cached_tokens"], details["cache_write_tokens"],
                      usage["output_tokens"]);
}

// Nothing is stored, so reasoning can come back only with its encrypted content. Where that is
// missing, the calls come back without the ids that tie them to it.
std::vector<json::Value> responses_echo(const std::vector<json::View>& output, const std::vector<ToolCall>& calls) {
  const bool whole = std::all_of(output.begin(), output.end(), [](const json::View& item) {
    return item["type"].text() != "reasoning" || item["encrypted_content"].present();
  });
  std::vector<json::Value> echo;
  if (whole) {
    for (const auto& item : output) echo.emplace_back(item);
    return echo;
  }
  for (const auto& call : calls) {
    echo.push_back(json::object(
        {{"type", "function_call"}, {"call_id", call.id}, {"name", call.name}, {"arguments", call.arguments}}));
  }
  return echo;
}

Turn responses_turn(const json::View& reply) {
  Turn turn;
  const auto status = reply["status"].text();
  if (status == "incomplete") {
    const bool filtered = reply["incomplete_details"]["reason"].str_or() == "content_filter";
    turn.stop = filtered ? Turn::Stop::refused : Turn::Stop::cut_off;
  } else if (status != "completed") {
    reply["status"].fail_expected("\"completed\"");
  }
  const auto output = reply["output"].items();
  for (const auto& item : output) {
    const auto type = item["type"].text();
    if (type == "function_call") {
      turn.calls.push_back({item["call_id"].str(), item["name"].str(), item["arguments"].str()});
    }
    if (type != "message") continue;
    // Commentary can fit the schema too, and a reply may end with it.
    const bool is_answer = item["phase"].str_or("final_answer") == "final_answer";
    for (const auto& part : item["content"].items()) {
      if (part["refusal"].present()) turn.stop = Turn::Stop::refused;
      if (is_answer) turn.text += part["text"].str_or();
    }
  }
  if (!turn.calls.empty()) turn.echo = responses_echo(output, turn.calls);
  return turn;
}

std::vector<json::Value> responses_results(const std::vector<ToolCall>& calls) {
  std::vector<json::Value> items;
  items.reserve(calls.size());
  for (const auto& call : calls) {
    items.push_back(json::object({{"type", "function_call_output"}, {"call_id", call.id}, {"output", call.result}}));
  }
  return items;
}

}  // namespace

const Wire& responses_wire() {
  static constexpr Wire wire{"/responses",    bearer_headers, responses_request,
                             responses_usage, responses_turn, responses_results};
  return wire;
}

}  // namespace cs::agents
