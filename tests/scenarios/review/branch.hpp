// A checkout on a feature branch, two scripted reviewers, and no GitHub.
#pragma once

#include <fmt/format.h>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <sstream>

#include "standin/models/model_server.hpp"
#include "support/sandbox.hpp"

using rig::Json;
namespace reply = standin::reply;

inline const std::string cart_before =
    "def total(items):\n"
    "    amount = 0\n"
    "    for item in items:\n"
    "        amount += item.price\n"
    "    return amount\n";
inline const std::string cart_after = cart_before +
                                      "\n"
                                      "def average(items):\n"
                                      "    return total(items) / len(items)\n";

inline std::string numbered_lines(const std::string& stem, int count) {
  std::string text;
  for (int i = 1; i <= count; ++i) text += fmt::format("{}_{} = {}\n", stem, i, i);
  return text;
}

inline std::string replaced(std::string text, const std::string& from, const std::string& to) {
  return text.replace(text.find(from), from.size(), to);
}

inline Json division_blocker(const Json& changes = Json::object()) {
  Json finding = {{"path", "cart.py"},
                  {"line", 8},
                  {"quote", "    return total(items) / len(items)"},
                  {"severity", "blocker"},
                  {"title", "average divides by zero for an empty cart"},
                  {"body", "average([]) raises ZeroDivisionError because len(items) is 0."}};
  finding.update(changes);
  return finding;
}

inline standin::ModelReply reporting(const std::vector<Json>& findings) {
  return reply::answer({{"findings", Json(findings)}});
}

// The added and removed lines of each file in a first-round prompt.
using ChangedLines = std::map<std::string, std::vector<std::string>>;
inline void add_changed_lines(ChangedLines& files, const std::string& prompt) {
  std::istringstream lines(prompt);
  std::string path;
  bool in_diff = false;
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("# ")) in_diff = line == "# The part to review";
    if (!in_diff) continue;
    if (line.starts_with("## ")) files[path = line.substr(3, line.find(" (") - 3)];
    if (line.starts_with('+') || line.starts_with('-')) files[path].push_back(line);
  }
}

inline ChangedLines lines_by_git(const rig::Path& repository, const std::string& base, const std::string& head) {
  const auto diff = rig::try_git(repository, {"-c", "core.quotePath=false", "diff", "-M", "--text", base, head});
  ChangedLines files;
  std::istringstream lines(diff.expect().out);
  std::string path;
  bool in_hunk = false;
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("diff --git ")) {
      files[path = line.substr(line.rfind(" b/") + 3)];
      in_hunk = false;
    }
    if (in_hunk && (line.starts_with('+') || line.starts_with('-'))) files[path].push_back(line);
    in_hunk = in_hunk || line.starts_with("@@ ");
  }
  return files;
}

struct Branch : rig::Sandbox {
  explicit Branch(rig::Files base = {}, const std::string& config = "") {
    base.emplace("cart.py", cart_before);
    if (!config.empty()) base[".github/countersign.toml"] = config;
    use(models);
    repo = checkout(base);
    repo.branch("feature");
  }
  ~Branch() { CHECK(models.violations() == std::vector<std::string>()); }

  rig::Result review(rig::Args flags = {}, const rig::Options& options = {}) {
    models.forget_calls();
    flags.insert(flags.begin(), {"review", "--base", "main", "--format", "json"});
    return run(flags, options);
  }
  Json reviewed(int exit_code = 0, const rig::Args& flags = {}) { return review(flags).expect(exit_code).json(); }

  void commit_on_main(const rig::Files& files) const { rig::commit_to(repo.path, "main", files, "Change main"); }

  std::string prompts(const std::string& agent) const {
    std::string all;
    for (const auto& call : models.calls(agent, "findings")) all += call.system + call.prompt;
    return all;
  }
  bool both_read(const std::string& text) const {
    return rig::contains(prompts("claude"), text) && rig::contains(prompts("codex"), text);
  }
  bool anyone_read(const std::string& text) const { return rig::contains(prompts(""), text); }
  ChangedLines lines_read(const std::string& agent) const {
    ChangedLines files;
    for (const auto& call : models.calls(agent, "findings")) add_changed_lines(files, call.prompt);
    return files;
  }

  standin::ModelServer models;
  rig::Checkout repo;
};
