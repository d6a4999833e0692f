#include <fmt/core.h>

#include "standin/models/wire.hpp"

namespace standin {
namespace {

using ReplyKind = ModelReply::Kind;

Json emptiest_value(const Json& schema) {
  if (schema.contains("anyOf")) return emptiest_value(schema["anyOf"].back());
  const auto type = schema.value("type", Json());
  if (type.is_array()) return nullptr;
  if (schema.contains("enum")) return schema["enum"].at(0);
  if (type == "object") return Json::object();
  if (type == "array") return Json::array();
  if (type == "string") return "";
  if (type == "boolean") return false;
  return type == "null" ? Json() : Json(0);
}

Json with_required_keys(Json value, const Json& schema) {
  if (value.is_array() && schema.contains("items")) {
    for (auto& item : value) item = with_required_keys(item, schema["items"]);
  }
  if (value.is_object() && schema.contains("properties")) {
    for (const auto& property : schema["properties"].items()) {
      const auto& key = property.key();
      value[key] =
          with_required_keys(value.contains(key) ? value[key] : emptiest_value(property.value()), property.value());
    }
  }
  return value;
}

// A script that has no word on the open findings takes them all for fixed.
Json answer_to(const ModelCall& call, Json value) {
  const auto section = call.prompt.find("\n# Open findings of the last review");
  if (section != std::string::npos && value.is_object() && !value.contains("earlier")) {
    for (auto at = section; (at = call.prompt.find("\n## ", at + 1)) != std::string::npos;) {
      const auto id = call.prompt.substr(at + 4, call.prompt.find(':', at) - at - 4);
      value["earlier"].push_back({{"id", id}, {"fixed", true}});
    }
  }
  return with_required_keys(std::move(value), call.schema);
}

// What the model does in one turn, whatever the format.
struct ModelTurn {
  ReplyKind kind;
  std::string text;
  std::string tool;
  Json arguments;
  TokenCounts input;
  long output = 0;
  std::string serial;
  long all_input() const { return input.fresh + input.cache_read + input.cache_write; }
};

ModelTurn model_turn(const ModelCall& call, const ModelReply& reply, const TokenCounts& input, int serial) {
  ModelTurn turn{.kind = reply.kind, .input = input, .serial = std::to_string(serial)};
  const bool claude = call.api == ModelApi::messages;
  if (reply.kind == ReplyKind::answer && claude && call.from_cli) {
    turn.tool = "StructuredOutput";
    turn.arguments = answer_to(call, reply.value);
  } else if (reply.kind == ReplyKind::answer) {
    turn.text = answer_to(call, reply.value).dump();
  } else if (reply.kind == ReplyKind::shell) {
    turn.tool = claude ? "Bash" : "exec_command";
    turn.arguments = {{claude ? "command" : "cmd", reply.text}};
  } else if (reply.kind == ReplyKind::tool) {
    turn.tool = reply.text;
    turn.arguments = reply.value;
  } else {
    turn.text = reply.text;
  }
  const auto bytes = turn.text.size() + turn.arguments.dump().size();
  turn.output = reply.output_tokens > 0 ? reply.output_tokens : static_cast<long>(bytes / 4);
  return turn;
}

Response event_stream(const std::vector<Json>& events) {
  Response response{.headers = {{"Content-Type", "text/event-stream"}}};
  for (const auto& event : events) {
    response.body += fmt::format("event: {}\ndata: {}\n\n", event["type"].get<std::string>(), event.dump());
  }
  return response;
}

Response streamed_message(Json message) {
  const Json content = std::exchange(message["content"], Json::array());
  const Json stop = std::exchange(message["stop_reason"], nullptr);
  std::vector<Json> events = {{{"type", "message_start"}, {"message", message}}};
  for (std::size_t i = 0; i < content.size(); ++i) {
    Json block = content[i];
    Json delta;
    if (block["type"] == "text") delta = {{"type", "text_delta"}, {"text", std::exchange(block["text"], "")}};
    if (block["type"] == "tool_use") {
      delta = {{"type", "input_json_delta"}, {"partial_json", std::exchange(block["input"], Json::object()).dump()}};
    }
    events.push_back({{"type", "content_block_start"}, {"index", i}, {"content_block", block}});
    if (!delta.is_null()) events.push_back({{"type", "content_block_delta"}, {"index", i}, {"delta", delta}});
    events.push_back({{"type", "content_block_stop"}, {"index", i}});
  }
  events.push_back({{"type", "message_delta"}, {"delta", {{"stop_reason", stop}}}, {"usage", message["usage"]}});
  events.push_back({{"type", "message_stop"}});
  return event_stream(events);
}

Response messages_reply(const ModelCall& call, const ModelTurn& turn) {
  Json content = Json::array({{{"type", "thinking"}, {"thinking", ""}, {"signature", "signed"}}});
  std::string stop = turn.kind == ReplyKind::cut_off ? "max_tokens" : "end_turn";
  if (turn.kind == ReplyKind::refusal) stop = "refusal";
  if (turn.kind == ReplyKind::unfinished) stop = "pause_turn";
  if (!turn.text.empty()) content.push_back({{"type", "text"}, {"text", turn.text}});
  if (!turn.tool.empty()) {
    content.push_back(
        {{"type", "tool_use"}, {"id", "toolu_" + turn.serial}, {"name", turn.tool}, {"input", turn.arguments}});
    stop = "tool_use";
  }
  if (turn.kind == ReplyKind::text && turn.text.empty()) content.clear();
  const Json usage = {{"input_tokens", turn.input.fresh},
                      {"cache_read_input_tokens", turn.input.cache_read},
                      {"cache_creation_input_tokens", turn.input.cache_write},
                      {"output_tokens", turn.output}};
  const Json message = {
      {"id", "msg_" + turn.serial}, {"type", "message"},   {"role", "assistant"}, {"model", call.model},
      {"content", content},         {"stop_reason", stop}, {"usage", usage}};
  return call.body.value("stream", false) ? streamed_message(message) : json_response(200, message);
}

Response responses_reply(const ModelCall& call, const ModelTurn& turn) {
  Json output = Json::array({{{"type", "reasoning"},
                              {"id", "rs_" + turn.serial},
                              {"summary", Json::array()},
                              {"encrypted_content", "sealed"}}});
  if (!turn.tool.empty()) {
    output.push_back({{"type", "function_call"},
                      {"id", "fc_" + turn.serial},
                      {"call_id", "call_" + turn.serial},
                      {"name", turn.tool},
                      {"arguments", turn.arguments.dump()}});
  } else if (turn.kind != ReplyKind::thinking_only) {
    const Json part = turn.kind == ReplyKind::refusal ? Json{{"type", "refusal"}, {"refusal", turn.text}}
                                                      : Json{{"type", "output_text"}, {"text", turn.text}};
    output.push_back(
        {{"type", "message"}, {"id", "msg_" + turn.serial}, {"role", "assistant"}, {"content", Json::array({part})}});
    if (turn.kind == ReplyKind::unfinished) output.back()["phase"] = "commentary";
  }
  const Json details = {{"cached_tokens", turn.input.cache_read}, {"cache_write_tokens", turn.input.cache_write}};
  const Json usage = {{"input_tokens", turn.all_input()},
                      {"input_tokens_details", details},
                      {"output_tokens", turn.output},
                      {"output_tokens_details", {{"reasoning_tokens", 0}}},
                      {"total_tokens", turn.all_input() + turn.output}};
  const std::string status = turn.kind == ReplyKind::cut_off ? "incomplete" : "completed";
  Json response = {{"id", "resp_" + turn.serial},
                   {"object", "response"},
                   {"model", call.model},
                   {"status", status},
                   {"error", nullptr},
                   {"output", output},
                   {"usage", usage}};
  if (turn.kind == ReplyKind::cut_off) response["incomplete_details"] = {{"reason", "max_output_tokens"}};
  if (!call.body.value("stream", false)) return json_response(200, response);
  std::vector<Json> events = {{{"type", "response.created"}, {"response", {{"id", response["id"]}}}}};
  for (const auto& item : output) events.push_back({{"type", "response.output_item.done"}, {"item", item}});
  events.push_back({{"type", "response." + status}, {"response", response}});
  return event_stream(events);
}

Response chat_reply(const ModelCall& call, const ModelTurn& turn) {
  Json message = {{"role", "assistant"}, {"content", nullptr}};
  std::string finish = turn.kind == ReplyKind::cut_off ? "length" : "stop";
  if (turn.kind == ReplyKind::unfinished) finish = "abort";
  if (!turn.tool.empty()) {
    const Json function = {{"name", turn.tool}, {"arguments", turn.arguments.dump()}};
    message["tool_calls"] =
        Json::array({{{"id", "call_" + turn.serial}, {"type", "function"}, {"function", function}}});
    finish = "tool_calls";
  } else if (turn.kind != ReplyKind::thinking_only) {
    message[turn.kind == ReplyKind::refusal ? "refusal" : "content"] = turn.text;
  }
  const Json usage = {{"prompt_tokens", turn.all_input()},
                      {"prompt_tokens_details", {{"cached_tokens", turn.input.cache_read}}},
                      {"completion_tokens", turn.output}};
  const Json choice = {{"index", 0}, {"message", message}, {"finish_reason", finish}};
  return json_response(200, {{"id", "chatcmpl-" + turn.serial},
                             {"object", "chat.completion"},
                             {"model", call.model},
                             {"choices", Json::array({choice})},
                             {"usage", usage}});
}

Response anthropic_error(const ModelReply& reply) {
  const std::map<int, std::string> types = {{400, "invalid_request_error"}, {401, "authentication_error"},
                                            {403, "permission_error"},      {404, "not_found_error"},
                                            {429, "rate_limit_error"},      {529, "overloaded_error"}};
  Json error = {{"type", types.contains(reply.status) ? types.at(reply.status) : "api_error"}, {"message", reply.text}};
  if (reply.kind == ReplyKind::quota) error["details"] = {{"error_code", "enforced_spend_limit_reached"}};
  if (reply.kind == ReplyKind::too_long) error["message"] = "prompt is too long: 1200000 tokens > 1000000 maximum";
  return json_response(reply.status, {{"type", "error"}, {"error", error}});
}

Response openai_error(const ModelReply& reply) {
  Json error = {{"type", reply.status < 500 ? "invalid_request_error" : "server_error"},
                {"message", reply.text},
                {"param", nullptr},
                {"code", nullptr}};
  if (reply.kind == ReplyKind::quota)
    error.update({{"type", "insufficient_quota"}, {"code", "project_spend_limit_exceeded"}});
  if (reply.kind == ReplyKind::too_long) error["code"] = "context_length_exceeded";
  return json_response(reply.status, {{"error", error}});
}

Response vendor_reply(const ModelCall& call, const ModelReply& reply, const TokenCounts& input, int serial) {
  if (reply.kind == ReplyKind::raw) return {.status = reply.status, .body = reply.text};
  if (reply.status != 200) return call.api == ModelApi::messages ? anthropic_error(reply) : openai_error(reply);
  const auto turn = model_turn(call, reply, input, serial);
  if (call.api == ModelApi::messages) return messages_reply(call, turn);
  return call.api == ModelApi::responses ? responses_reply(call, turn) : chat_reply(call, turn);
}

}  // namespace

Response write_model_reply(const ModelCall& call, const ModelReply& reply, const TokenCounts& input, int serial) {
  auto response = vendor_reply(call, reply, input, serial);
  response.headers.insert(reply.headers.begin(), reply.headers.end());
  return response;
}

ModelReply ModelReply::after(std::chrono::milliseconds wait) const {
  auto copy = *this;
  copy.delay = wait;
  return copy;
}

ModelReply ModelReply::with_header(const std::string& name, const std::string& content) const {
  auto copy = *this;
  copy.headers[name] = content;
  return copy;
}

ModelReply ModelReply::costing(long tokens) const {
  auto copy = *this;
  copy.output_tokens = tokens;
  return copy;
}

namespace reply {

ModelReply answer(Json value) { return {.kind = ReplyKind::answer, .value = std::move(value)}; }
ModelReply text(std::string content) { return {.text = std::move(content)}; }
ModelReply tool(std::string name, Json arguments) {
  return {.kind = ReplyKind::tool, .value = std::move(arguments), .text = std::move(name)};
}
ModelReply shell(std::string command) { return {.kind = ReplyKind::shell, .text = std::move(command)}; }
ModelReply refusal() { return {.kind = ReplyKind::refusal, .text = "I cannot help with that."}; }
ModelReply thinking_only() { return {.kind = ReplyKind::thinking_only}; }
// Whole JSON, so that a client which ignores the stop reason would take it for a clean review.
ModelReply cut_off() { return {.kind = ReplyKind::cut_off, .text = R"({"findings":[],"earlier":[]})"}; }
ModelReply unfinished() { return {.kind = ReplyKind::unfinished, .text = cut_off().text}; }
ModelReply error(int status, std::string message) {
  return {.kind = ReplyKind::error,
          .text = message.empty() ? "Scripted error" : std::move(message),
          .status = status,
          .headers = {{"Retry-After", "0"}}};
}
ModelReply quota() {
  return {.kind = ReplyKind::quota, .text = "You have reached your API usage limits.", .status = 429};
}
ModelReply too_long() { return {.kind = ReplyKind::too_long, .text = "Your input is too large.", .status = 400}; }
ModelReply raw(int status, std::string body) {
  return {.kind = ReplyKind::raw, .text = std::move(body), .status = status};
}

}  // namespace reply
}  // namespace standin
