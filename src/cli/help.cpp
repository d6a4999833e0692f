#include "cli/help.hpp"

#include <algorithm>

#include "core/text.hpp"

namespace cs::cli {
namespace {

std::string two_columns(const std::vector<std::pair<std::string, std::string>>& rows) {
  std::size_t width = 0;
  for (const auto& row : rows) width = std::max(width, row.first.size());
  std::string result;
  for (const auto& row : rows) result += fmt::format("  {:{}}  {}\n", row.first, width, row.second);
  return result;
}

}  // namespace

std::vector<Option> all_options(const CommandSpec& command) {
  auto options = command.options;
  if (!command.formats.empty())
    options.push_back({"format", text::join(command.formats, "|"), "How to print the result"});
  if (command.writes) options.push_back({"dry-run", "", "Say what would happen, and change nothing"});
  options.push_back({"help", "", "Show this help"});
  return options;
}

std::string overview(const CommandTable& table, std::string_view prefix) {
  std::vector<std::pair<std::string, std::string>> rows;
  for (const auto& command : table) {
    if (command.name.starts_with(prefix)) rows.emplace_back(command.name, command.summary);
  }
  return fmt::format(
      "One agent writes, another reviews, and nothing merges without a complete review of that commit.\n\n"
      "Usage: countersign COMMAND [OPTIONS]\n\n{}\n"
      "countersign COMMAND --help shows a command's options; --version shows the version.\n\n"
      "Example:\n  countersign review --base main\n",
      two_columns(rows));
}

std::string help(const CommandSpec& command) {
  std::vector<std::pair<std::string, std::string>> rows;
  for (const auto& option : all_options(command)) {
    rows.emplace_back(fmt::format("--{} {}", option.name, option.value), option.help);
  }
  const auto operands = command.operands.empty() ? "" : text::join(command.operands, " ") + " ";
  return fmt::format("{}.\n\nUsage: countersign {} {}[OPTIONS]\n\n{}\nExample:\n  {}\n", command.summary, command.name,
                     operands, two_columns(rows), text::replace_all(command.example, "\n", "\n  "));
}

}  // namespace cs::cli
