// A ticket board, its plan and its project settings: the parts of them that countersign acts on.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "core/names.hpp"

namespace cs::tickets {

// The last three are for the archive alone.
enum class Status { backlog, todo, in_progress, review, blocked, done, archived, duplicate, wont_do };
constexpr auto names(Status) {
  return std::to_array<std::string_view>(
      {"backlog", "todo", "in-progress", "review", "blocked", "done", "archived", "duplicate", "wont-do"});
}

Status parse_status(std::string_view typed, std::string_view what);  // also "In Progress"

// Here and below, an empty string is a field that is not set.
struct Role {
  std::string runtime;
  std::string model;
  bool operator==(const Role&) const = default;
};

struct Ticket {
  std::string id;
  Status status = Status::todo;
  std::string name;
  std::string desc;
  std::string epic;
  std::string area;
  std::string priority;
  std::vector<std::string> depends_on;
  std::string human_gate;
  std::string test_command;
  std::string evidence;
  std::vector<std::string> traces_to;
  std::string scope_exception;
  Role dev;
  Role reviewer;
  bool operator==(const Ticket&) const = default;
};

// Tickets in the order of their file. Ids match in any letter case.
class TicketList {
 public:
  // False, and not added, where the id is taken.
  bool add(Ticket ticket);
  const Ticket* find(std::string_view id) const;
  std::size_t position(const Ticket& member) const { return static_cast<std::size_t>(&member - tickets_.data()); }
  const std::vector<Ticket>& all() const { return tickets_; }

 private:
  std::vector<Ticket> tickets_;
  std::map<std::string, std::size_t> positions_;
};

struct Board {
  TicketList live;
  TicketList archive;
  std::vector<std::string> epics;
  std::string version;  // a hash of data.json

  // Live first. `get` throws Error(invalid) with the nearest id.
  const Ticket* find(std::string_view id) const;
  const Ticket& get(std::string_view id) const;
  bool is_live(const Ticket& member) const { return live.find(member.id) == &member; }
};

// Broken references between tickets. They stop only the write that would add one.
std::vector<std::string> problems_of(const Board& board);

// One past the highest T-number, archive included, since ids are never used again.
std::string next_id(const Board& board);

// People type several ids in one string, with commas between.
std::vector<std::string> split_ids(const std::vector<std::string>& entries);

// As it is typed in a shell, where # starts a comment.
std::string typed_id(const std::string& id);
// The id as part of a path or a ref.
std::string path_segment(std::string_view id);
std::string branch_prefix(std::string_view id);
std::string branch_of(const Ticket& ticket);

struct PlanItem {
  std::string id;
  std::string text;
  std::string enforce;  // a command that guarded delivery runs for the tickets that trace here
};

struct Plan {
  bool gating = false;
  std::vector<PlanItem> in_scope;

  const PlanItem* find(std::string_view id) const;
};

enum class Coordination { local, git };
constexpr auto names(Coordination) { return std::to_array<std::string_view>({"local", "git"}); }

// config.json. The maps are keyed by area, in lower case.
struct Project {
  Role dev;
  Role reviewer;
  std::map<std::string, std::string> test_commands;
  std::string default_model;
  std::map<std::string, std::string> model_floors;
  bool guarded = false;
  Coordination coordination = Coordination::local;
  std::vector<std::string> checks;
};

}  // namespace cs::tickets
