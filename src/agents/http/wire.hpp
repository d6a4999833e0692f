// The three wire formats, as pure functions between one shape of ours and the vendor's JSON.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "agents/ask.hpp"
#include "codec/json.hpp"

namespace cs::agents {

struct Exchange {
  const AgentConfig& agent;
  const Question& question;
  std::string_view repair;           // follows the prompt on the second try
  std::vector<json::Value> history;  // tool calls and results so far, in the vendor's form
  int max_tokens = 0;
  bool may_call_tools = true;
  bool marks_prefix = true;         // with a prompt_cache_breakpoint, where the model takes one
  bool refuses_max_tokens = false;  // and wants max_completion_tokens

  bool offers_tools() const { return agent.tools && !question.tools.empty(); }
  std::vector<std::string_view> user_parts() const;  // those that are not blank
};

struct ToolCall {
  std::string id;
  std::string name;
  std::string arguments;
  std::string result;
};

struct Turn {
  enum class Stop { done, cut_off, refused, unfinished };
  Stop stop = Stop::done;
  std::string text;  // all of it, so that of two answers neither is picked
  std::vector<ToolCall> calls;
  std::vector<json::Value> echo;  // what the vendor wants back of this turn, before the results
};

struct Wire {
  std::string_view path;
  std::vector<std::string> (*headers)(const std::optional<std::string>& key);
  json::Value (*request)(const Exchange& exchange);
  Usage (*usage)(const json::View& reply);
  Turn (*turn)(const json::View& reply);  // throws where the reply has another shape
  std::vector<json::Value> (*results)(const std::vector<ToolCall>& calls);
};

const Wire& wire_for(Provider provider);
const Wire& messages_wire();
const Wire& responses_wire();
const Wire& chat_wire();

json::Value schema_value(std::string_view schema);
std::vector<std::string> bearer_headers(const std::optional<std::string>& key);

}  // namespace cs::agents
