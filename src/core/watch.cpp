#include "core/watch.hpp"

#include "core/text.hpp"

namespace cs {
namespace {

std::string yaml_string(std::string_view plain) {
  std::string quoted = "\"";
  for (const char c : plain) {
    if (c == '"' || c == '\\') quoted += '\\';
    const auto byte = static_cast<unsigned char>(c);
    quoted += byte < 0x20 || byte == 0x7f ? fmt::format("\\x{:02x}", byte) : std::string(1, c);
  }
  return quoted + "\"";
}

}  // namespace

WatchGate watch_gate(WatchTier tier, std::size_t agents, bool force) {
  const std::string facts = fmt::format("tier {} with {}", name_of(tier), text::count(agents, "agent"));
  if (tier == WatchTier::cto && agents >= 2) return {true, false, facts};
  if (force) return {true, true, facts + ", by --force"};
  if (tier != WatchTier::cto) {
    return {false, false, facts + " only signals changes; set tier = \"cto\" under [watch], or pass --force"};
  }
  return {false, false, facts + " gives no cross-review; set up two agents, or pass --force"};
}

std::string scheduled_tasks(const std::string& folder, const std::vector<std::string>& command, bool reviews) {
  std::vector<std::string> words;
  words.reserve(command.size());
  for (const std::string& word : command) words.push_back(yaml_string(word));
  return fmt::format(
      "{}tasks:\n  - id: countersign-watch\n    description: {} new changes\n    interval_minutes: 15\n    cwd: {}\n"
      "    command: [{}]\n",
      scheduled_tasks_header, reviews ? "Cross-review" : "Report", yaml_string(folder), text::join(words, ", "));
}

}  // namespace cs
