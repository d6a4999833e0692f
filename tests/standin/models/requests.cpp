#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "standin/models/wire.hpp"

namespace standin {
namespace {

class ModelRequestReader {
 public:
  explicit ModelRequestReader(ModelCall& call) : call_(call), body_(call.body) {}

  std::vector<CachePoint> read() {
    call_.model = body_.at("model");
    need(!call_.model.empty(), "model: must not be empty");
    if (call_.api == ModelApi::messages) read_messages();
    if (call_.api == ModelApi::responses) read_responses();
    if (call_.api == ModelApi::chat) read_chat();
    need(unanswered_.empty(), "a tool call has no result");
    const auto choice = body_.value("tool_choice", Json());
    need(choice.is_null() || body_.contains("tools"), "tool_choice: only allowed with tools");
    if (choice == "none" || choice == Json{{"type", "none"}}) call_.tools.clear();
    call_.topic = call_.schema.is_null() ? "develop" : call_.schema.at("required").at(0).get<std::string>();
    return points_;
  }

 private:
  void need(bool holds, const std::string& complaint) const {
    if (!holds && !call_.from_cli) throw BadModelRequest(complaint);
  }

  void only(const Json& object, std::initializer_list<std::string_view> keys) const {
    for (const auto& member : object.items()) {
      need(std::find(keys.begin(), keys.end(), member.key()) != keys.end(), "Unknown parameter: " + member.key());
    }
  }

  // What both vendors' strict modes take.
  void check_schema(const Json& schema) {
    only(schema, {"type", "description", "title", "properties", "required", "additionalProperties", "items", "enum",
                  "anyOf", "const"});
    need(schema.contains("type") || schema.contains("anyOf"), "schema: needs a type");
    if (schema.contains("anyOf") || schema.value("type", Json()).is_array()) ++unions_;
    need(call_.api != ModelApi::messages || unions_ <= 16, "schema: more than 16 parameters with union types");
    if (schema.contains("items")) check_schema(schema["items"]);
    for (const auto& option : schema.value("anyOf", Json::array())) check_schema(option);
    if (!schema.contains("properties")) return;
    need(schema.value("additionalProperties", true) == false, "schema: additionalProperties must be false");
    const auto required = schema.value("required", std::set<std::string>());
    for (const auto& property : schema["properties"].items()) {
      need(required.contains(property.key()), "schema: required must name " + property.key());
      check_schema(property.value());
    }
  }

  void take_format(const Json& type, const Json& schema) {
    need(type == "json_schema" && schema.at("type") == "object", "format: must be the json_schema of an object");
    check_schema(schema);
    call_.schema = schema;
  }

  void take_text(const std::string& role, const std::string& text, bool cached) {
    if (role == "user") call_.prompt += text + "\n";
    if (role == "system" || role == "developer") call_.system += text + "\n";
    so_far_ = {std::hash<std::string>()(text) + 31 * so_far_.hash, so_far_.bytes + text.size()};
    if (cached) points_.push_back(so_far_);
  }

  void take_result(const std::string& id, const Json& content) {
    need(unanswered_.erase(id) == 1, "a tool result answers no call: " + id);
    call_.tool_results.push_back(content.is_string() ? content.get<std::string>() : content.dump());
    take_text("tool", call_.tool_results.back(), true);
  }

  void read_messages() {
    only(body_,
         {"model", "max_tokens", "messages", "system", "tools", "tool_choice", "output_config", "cache_control"});
    need(call_.headers["anthropic-version"] == "2023-06-01", "anthropic-version: header is required");
    need(body_.at("max_tokens").is_number_integer() && body_["max_tokens"] > 0, "max_tokens: must be positive");
    const auto output = body_.value("output_config", Json::object());
    only(output, {"format", "effort"});
    if (output.contains("format")) {
      only(output["format"], {"type", "schema"});
      take_format(output["format"].at("type"), output["format"].at("schema"));
    }
    for (const auto& tool : body_.value("tools", Json::array())) {
      only(tool, {"name", "description", "input_schema", "strict"});
      need(tool.contains("input_schema"), "tools: input_schema is required");
      call_.tools.push_back(tool.at("name"));
      if (tool["name"] == "StructuredOutput") call_.schema = tool.at("input_schema");
    }
    breakpoints_ = body_.contains("cache_control") ? 1 : 0;
    read_blocks("system", body_.value("system", Json::array()));
    for (const auto& message : body_.at("messages")) {
      only(message, {"role", "content"});
      const std::string role = message.at("role");
      need(role == "user" || role == "assistant", "messages: unknown role " + role);
      if (role == "assistant") {
        ++call_.turn;
        need(unanswered_.empty(), "tool_use ids were found without tool_result blocks");
        need(message.at("content").at(0).value("signature", "") == "signed", "thinking blocks cannot be modified");
      }
      read_blocks(role, message.at("content"));
    }
    need(body_["messages"].back().at("role") == "user", "the conversation must end with a user message");
    need(breakpoints_ <= 4, "A maximum of 4 blocks with cache_control may be provided");
  }

  void read_blocks(const std::string& role, const Json& content) {
    if (content.is_string()) return take_text(role, content, false);
    for (const auto& block : content) {
      breakpoints_ += block.contains("cache_control") ? 1 : 0;
      const std::string type = block.at("type");
      if (type == "tool_use") unanswered_.insert(block.at("id").get<std::string>());
      if (type == "tool_result") take_result(block.at("tool_use_id"), block.value("content", Json("")));
      if (type != "text") continue;
      only(block, {"type", "text", "cache_control"});
      const std::string text = block.at("text");
      need(text.find_first_not_of(" \n\t") != std::string::npos,
           "text content blocks must contain non-whitespace text");
      take_text(role, text, block.contains("cache_control"));
    }
  }

  void read_responses() {
    only(body_,
         {"model", "input", "instructions", "max_output_tokens", "store", "text", "reasoning", "tools", "tool_choice"});
    need(body_.value("max_output_tokens", 16) >= 16, "max_output_tokens: must be at least 16");
    if (const auto format = body_.value("/text/format"_json_pointer, Json()); !format.is_null()) {
      only(format, {"type", "name", "strict", "schema"});
      need(format.contains("name"), "Missing required parameter: text.format.name");
      take_format(format.at("type"), format.at("schema"));
    }
    for (const auto& tool : body_.value("tools", Json::array())) {
      only(tool, {"type", "name", "description", "parameters", "strict"});
      if (tool.value("strict", false)) check_schema(tool.at("parameters"));
      call_.tools.push_back(tool.value("name", ""));
    }
    const bool by_breakpoint = call_.model.starts_with("gpt-5.6") || call_.model.starts_with("gpt-6");
    const bool caches_any_start = call_.from_cli || !by_breakpoint;
    take_text("system", body_.value("instructions", ""), caches_any_start);
    std::string previous;
    for (const auto& item : body_.at("input")) {
      const auto type = item.value("type", "message");
      if (type == "reasoning") need(item.contains("encrypted_content"), "Items are not persisted when store is false");
      if (type == "function_call") {
        need(!item.contains("id") || previous == "reasoning", "a function_call lacks its required reasoning item");
        unanswered_.insert(item.at("call_id").get<std::string>());
        ++call_.turn;
      }
      if (type == "function_call_output") take_result(item.at("call_id"), item.at("output"));
      previous = type;
      if (type != "message") continue;
      const std::string role = item.at("role");
      for (const auto& part : item.at("content")) {
        need(part.at("type") == (role == "assistant" ? "output_text" : "input_text"), "content: invalid type");
        const bool marked = part.contains("prompt_cache_breakpoint");
        need(!marked || by_breakpoint, "prompt_cache_breakpoint is not supported on this model");
        take_text(role, part.value("text", ""), caches_any_start || marked || &part == &item.at("content").back());
      }
    }
  }

  void read_chat() {
    only(body_, {"model", "messages", "response_format", "max_tokens", "max_completion_tokens", "reasoning_effort",
                 "tools", "tool_choice"});
    const std::set<std::string> reasoners = {"gpt-5", "gpt-6", "o1", "o3", "o4"};
    need(!body_.contains("max_tokens") ||
             std::ranges::none_of(reasoners, [&](const std::string& name) { return call_.model.starts_with(name); }),
         "Unsupported parameter: 'max_tokens' is not supported with this model");
    if (const auto format = body_.value("response_format", Json()); !format.is_null()) {
      only(format.at("json_schema"), {"name", "strict", "schema"});
      take_format(format.at("type"), format["json_schema"].at("schema"));
    }
    for (const auto& tool : body_.value("tools", Json::array())) {
      only(tool, {"type", "function"});
      call_.tools.push_back(tool.at("function").at("name"));
    }
    for (const auto& message : body_.at("messages")) {
      const std::string role = message.at("role");
      if (role == "tool") {
        take_result(message.at("tool_call_id"), message.at("content"));
      } else if (role == "assistant") {
        ++call_.turn;
        for (const auto& call : message.at("tool_calls")) unanswered_.insert(call.at("id").get<std::string>());
      } else {
        take_text(role, message.at("content"), true);
      }
    }
  }

  ModelCall& call_;
  const Json& body_;
  std::set<std::string> unanswered_;
  int breakpoints_ = 0;
  int unions_ = 0;
  CachePoint so_far_;
  std::vector<CachePoint> points_;
};

}  // namespace

std::vector<CachePoint> read_model_request(ModelCall& call) {
  try {
    return ModelRequestReader(call).read();
  } catch (const Json::exception& error) {
    throw BadModelRequest(error.what());
  }
}

}  // namespace standin
