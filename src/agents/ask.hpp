// One structured question to an agent, over HTTP or through its CLI. Safe to call from many threads.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "agents/meter.hpp"
#include "agents/reach.hpp"
#include "codec/json.hpp"
#include "core/agent.hpp"
#include "sys/files.hpp"

namespace cs::agents {

// Schemas are JSON text within what every vendor's strict mode takes: an object at the top, each
// property required, "additionalProperties": false, and ["string", "null"] for what may be absent.
struct Tool {
  std::string name;
  std::string description;
  std::string parameters;
  // The result is shown to the model, and so is the message of an Error.
  std::function<std::string(const json::View& arguments)> run;
};

struct Question {
  // The model reads these three in order. Vendors cache the first two, so keep them byte for byte
  // the same across related questions.
  std::string system;
  std::string prefix;
  std::string prompt;
  std::string schema;

  // Reads the answer. An Error rejects it, and its message goes to the model for one more try,
  // so leave nothing half-stored when throwing.
  std::function<void(const json::View& answer)> accept;

  std::vector<Tool> tools;  // over HTTP only
  int max_tool_turns = 6;   // after these, the model has to answer

  // For a CLI only, which reads this folder with its own tools. Empty: an empty folder.
  // The caller checks afterwards that the folder is unchanged.
  sys::Path folder;

  std::optional<Seconds> timeout;  // for all turns and retries; default: the agent's own
};

struct Answer {
  std::string json;                     // as accepted; empty after a failure
  Usage usage;                          // also after a failure
  std::optional<AgentFailure> failure;  // cut_off: ask again about less
};

// What goes wrong with the agent comes back as `failure`, never as an exception.
Answer ask(const AgentConfig& agent, const Question& question, Meter& meter);

}  // namespace cs::agents
