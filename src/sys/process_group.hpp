// Recognises a process group again from a later run, after its id may have been given to another.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace cs::sys {

std::string host_name();

bool process_runs(int pid);  // a zombie does not

// A line that a person can read, and that `running_group` takes.
std::string mark_of_group(int group);

// The group's id, where the mark is from this machine and one of the group's processes still runs.
std::optional<int> running_group(const std::string& mark);

// Kills that group if it works in `folder`, which tells it from a later group with the same id.
void end_group_in(const std::string& mark, const std::filesystem::path& folder);

}  // namespace cs::sys
