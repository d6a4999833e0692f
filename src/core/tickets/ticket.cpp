#include "core/tickets/ticket.hpp"

#include <algorithm>
#include <cctype>

#include "core/text.hpp"

namespace cs::tickets {
namespace {

constexpr std::size_t max_slug_length = 40;

// Each run of other characters becomes one hyphen, and none is left at either end.
std::string hyphenated(std::string_view words, std::string_view also_kept) {
  std::string result;
  for (const char c : words) {
    if (std::isalnum(static_cast<unsigned char>(c)) != 0 || also_kept.find(c) != std::string_view::npos) {
      result += c;
    } else if (!result.empty() && result.back() != '-') {
      result += '-';
    }
  }
  result.erase(result.find_last_not_of('-') + 1);
  result.erase(0, result.find_first_not_of('-'));
  return result.empty() ? "ticket" : result;
}

// Peels off tickets whose dependencies are all peeled; no recursion, as chains can be thousands long.
std::vector<std::string> tickets_behind_a_cycle(const TicketList& live) {
  const auto& all = live.all();
  std::vector<std::size_t> waits_for(all.size());
  std::vector<std::vector<std::size_t>> dependants(all.size());
  std::vector<std::size_t> free;
  for (std::size_t i = 0; i < all.size(); ++i) {
    for (const auto& id : all[i].depends_on) {
      if (const Ticket* dependency = live.find(id)) {
        dependants[live.position(*dependency)].push_back(i);
        ++waits_for[i];
      }
    }
    if (waits_for[i] == 0) free.push_back(i);
  }
  while (!free.empty()) {
    const std::size_t peeled = free.back();
    free.pop_back();
    for (const std::size_t i : dependants[peeled]) {
      if (--waits_for[i] == 0) free.push_back(i);
    }
  }
  std::vector<std::string> stuck;
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (waits_for[i] > 0) stuck.push_back(all[i].id);
  }
  return stuck;
}

}  // namespace

Status parse_status(std::string_view typed, std::string_view what) {
  return parse_name<Status>(text::replace_all(text::trim(typed), " ", "-"), what);
}

bool TicketList::add(Ticket ticket) {
  if (!positions_.emplace(text::lower(ticket.id), tickets_.size()).second) return false;
  tickets_.push_back(std::move(ticket));
  return true;
}

const Ticket* TicketList::find(std::string_view id) const {
  const auto found = positions_.find(text::lower(text::trim(id)));
  return found == positions_.end() ? nullptr : &tickets_[found->second];
}

const Ticket* Board::find(std::string_view id) const {
  const Ticket* ticket = live.find(id);
  return ticket != nullptr ? ticket : archive.find(id);
}

const Ticket& Board::get(std::string_view id) const {
  if (const Ticket* ticket = find(id)) return *ticket;
  std::vector<std::string> ids;
  ids.reserve(live.all().size());
  for (const auto& ticket : live.all()) ids.push_back(ticket.id);
  const auto nearest = text::nearest(id, ids);
  fail(ErrorKind::invalid, "the board has no ticket {}. {}", id,
       nearest ? fmt::format("Did you mean {}?", *nearest) : "`countersign ticket list` shows those it has.");
}

std::vector<std::string> problems_of(const Board& board) {
  std::vector<std::string> problems;
  for (const auto& ticket : board.live.all()) {
    if (board.archive.find(ticket.id) != nullptr) {
      problems.push_back(fmt::format("{} is both on the board and in the archive", ticket.id));
    }
    if (ticket.status > Status::done) {
      problems.push_back(fmt::format("{} is {}, which is for the archive only", ticket.id, name_of(ticket.status)));
    }
    if (!ticket.epic.empty() && std::ranges::find(board.epics, ticket.epic) == board.epics.end()) {
      problems.push_back(fmt::format("{} is in epic {}, which does not exist", ticket.id, ticket.epic));
    }
    for (const auto& id : ticket.depends_on) {
      if (board.find(id) == nullptr) {
        problems.push_back(fmt::format("{} depends on {}, which does not exist", ticket.id, id));
      }
    }
  }
  for (const auto& id : tickets_behind_a_cycle(board.live)) {
    problems.push_back(fmt::format("{} can never start, as its dependencies form a cycle", id));
  }
  return problems;
}

std::string next_id(const Board& board) {
  constexpr std::size_t longest_numbered_id = 12;
  std::int64_t highest = 0;
  for (const TicketList* list : {&board.live, &board.archive}) {
    for (const auto& ticket : list->all()) {
      const std::string_view id = ticket.id;
      if (id.size() > longest_numbered_id || !text::iequals(id.substr(0, 2), "T-")) continue;
      highest = std::max(highest, text::to_integer(id.substr(2)).value_or(0));
    }
  }
  return fmt::format("T-{:03}", highest + 1);
}

std::vector<std::string> split_ids(const std::vector<std::string>& entries) {
  std::vector<std::string> ids;
  for (const auto& entry : entries) {
    for (const auto part : text::split(entry, ',')) {
      if (!text::trim(part).empty()) ids.emplace_back(text::trim(part));
    }
  }
  return ids;
}

std::string typed_id(const std::string& id) { return id == path_segment(id) ? id : fmt::format("'{}'", id); }

std::string path_segment(std::string_view id) { return hyphenated(id, "_-"); }

std::string branch_prefix(std::string_view id) { return fmt::format("feat/{}-", path_segment(id)); }

std::string branch_of(const Ticket& ticket) {
  return branch_prefix(ticket.id) + hyphenated(text::lower(ticket.name), "").substr(0, max_slug_length);
}

const PlanItem* Plan::find(std::string_view id) const {
  const auto found = std::ranges::find_if(in_scope, [&](const PlanItem& item) { return text::iequals(item.id, id); });
  return found == in_scope.end() ? nullptr : &*found;
}

}  // namespace cs::tickets
