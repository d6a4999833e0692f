// Shell completion, made from the command table.
#include <map>

#include "cli/command.hpp"
#include "core/embedded.hpp"
#include "core/text.hpp"
#include "sys/console.hpp"

namespace cs::cli {
namespace {

enum class Shell { bash, zsh, fish };
constexpr auto names(Shell) { return std::to_array<std::string_view>({"bash", "zsh", "fish"}); }

// "text|json" lists its choices; "REF" has none.
std::string choices_in(std::string_view value) {
  return text::contains(value, "|") ? text::replace_all(value, "|", " ") : "";
}

// A line for each place on the command line: "COMMAND:PREVIOUS" as a pattern, and what can come next.
struct CompletionCase {
  std::string command;
  std::string previous;  // empty: any
  std::string words;     // empty: file names
};

std::vector<CompletionCase> completion_cases(const CommandTable& table) {
  std::vector<CompletionCase> cases;
  std::map<std::string, std::string> next_words{{"", "--help --version"}};
  for (const auto& command : table) {
    const auto parts = text::split(command.name, ' ');
    const std::string first(parts[0]);
    if (!next_words.contains(first)) next_words[""] += " " + first;
    if (parts.size() > 1) next_words[first] += fmt::format(" {}", parts[1]);
    auto& words = next_words[command.name];
    for (const auto& operand : command.operands) words += " " + choices_in(operand);
    for (const auto& option : all_options(command)) {
      words += " --" + option.name;
      if (!option.value.empty()) cases.push_back({command.name, "--" + option.name, choices_in(option.value)});
    }
  }
  for (const auto& entry : next_words) cases.push_back({entry.first, "", text::one_line(entry.second)});
  return cases;
}

std::string completion_script(Shell shell, const CommandTable& table) {
  std::string groups;
  for (const auto& command : table) {
    const auto group = fmt::format(" {} ", command.name.substr(0, command.name.find(' ')));
    if (text::contains(command.name, " ") && !text::contains(groups, group)) groups += group;
  }
  std::string cases;
  for (const auto& entry : completion_cases(table)) {
    const bool any = entry.previous.empty();
    cases += shell == Shell::fish ? fmt::format("    case '{}:{}'\n      set offers {}\n", entry.command,
                                                any ? "*" : entry.previous, entry.words)
                                  : fmt::format("    '{}:{}'{}) offers='{}' ;;\n", entry.command, entry.previous,
                                                any ? "*" : "", entry.words);
  }
  return text::fill(embedded(fmt::format("cli/completion/{}.txt.in", name_of(shell))),
                    {{"groups", text::one_line(groups)}, {"cases", cases}});
}

Exit run_completion(const Arguments& arguments) {
  sys::print(completion_script(parse_name<Shell>(arguments.operands.front(), "The shell"), command_table()));
  return Exit::done;
}

}  // namespace

void add_completion(CommandTable& table) {
  table.push_back({.name = "completion",
                   .summary = "Print a shell's completion script",
                   .operands = {"bash|zsh|fish"},
                   .formats = {},
                   .example = "source <(countersign completion bash)",
                   .run = run_completion});
}

}  // namespace cs::cli
