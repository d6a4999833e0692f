#include "sys/process_group.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <fstream>
#include <vector>

#include "core/text.hpp"

namespace cs::sys {
namespace {

constexpr std::string_view mark_start = "process group ";

// Empty where the process ended in the meantime.
std::string proc_line(const std::filesystem::path& path) {
  std::string line;
  std::getline(std::ifstream(path), line);
  return line;
}

struct ProcessStat {
  bool ended = false;
  std::string group;
  std::string start_tick;
};

std::optional<ProcessStat> stat_of_process(const std::filesystem::path& folder) {
  // proc(5): after the name in brackets come the state, the parent and the group; the start time is the 20th.
  const std::string line = proc_line(folder / "stat");
  const auto fields = text::split(text::trim(std::string_view(line).substr(line.rfind(')') + 1)), ' ');
  if (fields.size() < 20) return std::nullopt;
  return ProcessStat{fields[0] == "Z", std::string(fields[2]), std::string(fields[19])};
}

std::string mark_without_tick(std::int64_t group) {
  return fmt::format("{}{} on {}, boot {}, tick ", mark_start, group, host_name(),
                     proc_line("/proc/sys/kernel/random/boot_id").substr(0, 8));
}

// The folders in /proc of the group's live processes.
std::vector<std::filesystem::path> members_of_group(int group) {
  std::vector<std::filesystem::path> members;
  for (const auto& entry : std::filesystem::directory_iterator("/proc")) {
    if (!text::to_integer(entry.path().filename().string())) continue;
    const auto process = stat_of_process(entry.path());
    if (process && !process->ended && process->group == std::to_string(group)) members.push_back(entry.path());
  }
  return members;
}

}  // namespace

std::string host_name() {
  std::array<char, 256> name{};
  ::gethostname(name.data(), name.size() - 1);
  return name.data();
}

bool process_runs(int pid) {
  const auto process = stat_of_process(fmt::format("/proc/{}", pid));
  return process && !process->ended;
}

std::string mark_of_group(int group) {
  return mark_without_tick(group) + stat_of_process(fmt::format("/proc/{}", group)).value_or(ProcessStat{}).start_tick;
}

std::optional<int> running_group(const std::string& mark) {
  if (!mark.starts_with(mark_start)) return std::nullopt;
  const std::string id(text::split(std::string_view(mark).substr(mark_start.size()), ' ').front());
  const auto group = text::to_integer(id);
  if (!group || !mark.starts_with(mark_without_tick(*group))) return std::nullopt;
  const auto leader = stat_of_process("/proc/" + id);
  if (leader && mark != mark_without_tick(*group) + leader->start_tick) return std::nullopt;
  const int number = static_cast<int>(*group);
  return number > 1 && !members_of_group(number).empty() ? std::optional(number) : std::nullopt;
}

void end_group_in(const std::string& mark, const std::filesystem::path& folder) {
  const auto group = running_group(mark);
  if (!group) return;
  for (const auto& member : members_of_group(*group)) {
    std::error_code gone;
    if ((std::filesystem::read_symlink(member / "cwd", gone) / "").string().starts_with((folder / "").string())) {
      ::kill(-*group, SIGKILL);
      return;
    }
  }
}

}  // namespace cs::sys
