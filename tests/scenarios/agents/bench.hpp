// Drives the agents adapter in this process, with the sandbox's environment in place of our own.
#pragma once

#include <unistd.h>

#include <catch2/catch_test_macros.hpp>
#include <cstdlib>

#include "agents/ask.hpp"
#include "agents/develop.hpp"
#include "codec/config.hpp"
#include "standin/models/model_server.hpp"
#include "support/sandbox.hpp"

namespace reply = standin::reply;
using cs::FailureKind;

struct AgentBench {
  standin::ModelServer models;
  rig::Sandbox box;
  cs::agents::Meter meter{5};
  cs::agents::Question question{
      .system = "You review code.",
      .prefix = "The change.",
      .prompt = "What is wrong?",
      .schema = R"({"type":"object","properties":{"findings":{"type":"array","items":{"type":"string"}}},
                    "required":["findings"],"additionalProperties":false})",
      .accept = [](const cs::json::View& answer) { answer["findings"].items(); }};
  std::vector<std::string> outer;

  AgentBench() {
    for (char** variable = environ; *variable != nullptr; ++variable) outer.emplace_back(*variable);
    box.use(models);
  }

  ~AgentBench() { CHECK(models.violations() == std::vector<std::string>()); }

  // "claude", "codex", or "local" on a chat endpoint.
  cs::AgentConfig agent(const std::string& name, const std::string& settings = "") const {
    const auto local =
        fmt::format("base_url = '{}'\nmodel = 'small'\n", models.base_url(name, standin::ModelApi::chat));
    const auto toml = fmt::format("[agents.{}]\n{}{}", name, name == "local" ? local : "", settings);
    return cs::parse_config(toml).agent(cs::AgentName(name));
  }

  cs::AgentConfig cli(const std::string& name, const std::string& settings = "") {
    box.install(name);
    return agent(name, "http = false\n" + settings);
  }

  template <class Call>
  auto inside(Call call) {
    struct Restore {
      const std::vector<std::string>& variables;
      ~Restore() {
        clearenv();
        for (const auto& entry : variables) {
          setenv(entry.substr(0, entry.find('=')).c_str(), entry.substr(entry.find('=') + 1).c_str(), 1);
        }
      }
    } const restore{outer};
    clearenv();
    for (const auto& [name, value] : box.env) setenv(name.c_str(), value.c_str(), 1);
    return call();
  }

  cs::agents::Answer ask(const cs::AgentConfig& config) {
    return inside([&] { return cs::agents::ask(config, question, meter); });
  }

  cs::agents::Development develop(const cs::AgentConfig& config, cs::agents::Task task = {.prompt = "Fix it."}) {
    task.folder = box.cwd;
    return inside([&] { return cs::agents::develop(config, task); });
  }
};

// "ok", or the failure's kind and message, so that a failed check shows both.
inline std::string outcome(const auto& result) {
  return result.failure ? fmt::format("{}: {}", cs::name_of(result.failure->kind), result.failure->message) : "ok";
}
