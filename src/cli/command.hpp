// A command is a file in cli/commands that defines add_NAME(CommandTable&); the build lists them.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "codec/json.hpp"
#include "core/names.hpp"

namespace cs::cli {

enum class Exit { done = 0, no = 1, bad_usage = 2, unfinished = 3 };

struct Option {
  std::string name;
  std::string value;  // as in "REF"; empty for a switch
  std::string help;
  bool repeats = false;
};

// What the user typed. Each getter throws Error(invalid) with the flag and the expected form.
struct Arguments {
  std::map<std::string, std::vector<std::string>> options;
  std::vector<std::string> operands;
  std::string format = "text";

  bool has(const std::string& name) const { return options.contains(name); }
  std::optional<std::string> text(const std::string& name) const;
  std::string required(const std::string& name) const;
  std::vector<std::string> all(const std::string& name) const;
  std::optional<int> positive(const std::string& name) const;    // "7" or "#7"
  std::optional<double> dollars(const std::string& name) const;  // "2.50" or "$2.50"
  std::optional<RepoName> repo() const;                          // --repo
  std::optional<RepoName> product() const;                       // --product
  template <Named E>
  std::optional<E> choice(const std::string& name) const {
    const auto given = text(name);
    return given ? std::optional(parse_name<E>(*given, "--" + name)) : std::nullopt;
  }
  bool dry_run() const { return has("dry-run"); }
  bool json() const { return format == "json"; }

  // Prints the result in the format that was asked for.
  void print(std::string_view as_text, const json::Value& as_json) const;
};

struct CommandSpec {
  std::string name;                   // "review", or "ticket add"
  std::string summary;                // one line, no full stop
  std::vector<std::string> operands;  // "ID" is required, "[ID]" is not, "TEXT..." takes the rest
  std::vector<Option> options;
  std::vector<std::string> formats = {"text", "json"};  // gives --format
  bool writes = false;                                  // gives --dry-run
  std::string example;
  std::function<Exit(const Arguments&)> run;
};

using CommandTable = std::vector<CommandSpec>;
CommandTable command_table();

// The command's own options, then --format, --dry-run and --help where they apply.
std::vector<Option> all_options(const CommandSpec& command);

inline Option repo_option() {
  return {"repo", "OWNER/NAME", "The repository (default: GITHUB_REPOSITORY, else origin)"};
}

inline Option product_option() {
  return {"product", "OWNER/NAME", "With a hub: the repository that the number belongs to"};
}

Exit run(int argc, const char* const* argv);

}  // namespace cs::cli
