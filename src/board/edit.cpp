#include "board/edit.hpp"

#include <nlohmann/json.hpp>
#include <set>

#include "board/fields.hpp"
#include "board/lock.hpp"
#include "core/text.hpp"

namespace cs::board {
namespace {

using Tree = nlohmann::ordered_json;

constexpr int max_edit_tries = 5;

// The member that Fields reads for `key`.
Tree::iterator find_member(Tree& object, const std::string& key) {
  auto member = object.find(key);
  if (member != object.end()) return member;
  for (member = object.begin(); member != object.end() && !same_key(member.key(), key);) ++member;
  return member;
}

// A file of tickets that parse_board has accepted.
class TicketFile {
 public:
  explicit TicketFile(const std::optional<std::string>& content)
      : original_(content),
        tree_(content && !is_blank(content) ? Tree::parse(*content)
                                            : Tree{{"epics", Tree::array()}, {"tickets", Tree::array()}}) {}

  Tree& tickets() { return *find_member(tree_, "tickets"); }

  // With the indentation and line ends that the file had, so that git shows only the change.
  std::string dump() const {
    const std::string_view before = original_ ? std::string_view(*original_) : "";
    const std::string_view second_line = before.substr(std::min(before.find('\n'), before.size()));
    const std::size_t indent = second_line.empty() ? 0 : second_line.find_first_not_of(" \t", 1) - 1;
    const std::string result =
        (indent > 0 && indent <= 8 ? tree_.dump(static_cast<int>(indent), second_line[1]) : tree_.dump(2)) + "\n";
    return text::contains(before, "\r\n") ? text::replace_all(result, "\n", "\r\n") : result;
  }

 private:
  const std::optional<std::string>& original_;
  Tree tree_;
};

void change_fields(Tree& ticket, const std::vector<FieldChange>& changes) {
  for (const auto& change : changes) {
    const auto member = find_member(ticket, change.key);
    if (change.value) {
      (member == ticket.end() ? ticket[change.key] : *member) = Tree::parse(change.value->dump());
    } else if (member != ticket.end()) {
      ticket.erase(member);
    }
  }
}

BoardText apply_edit(const BoardText& files, const tickets::Board& board, const Edit& edit) {
  TicketFile data(files.data);
  if (edit.move == Move::add) {
    if (const auto* taken = board.find(edit.id)) {
      fail(ErrorKind::invalid, "the id {} is taken. Leave out --id to get the next free one.", taken->id);
    }
    data.tickets().push_back(Tree{{"id", edit.id}});
    change_fields(data.tickets().back(), edit.changes);
    return {data.dump(), files.archive};
  }

  const tickets::Ticket& ticket = board.get(edit.id);
  if (!board.is_live(ticket)) fail(ErrorKind::invalid, "{} is in the archive, where tickets do not change.", ticket.id);
  const std::size_t position = board.live.position(ticket);
  Tree& fields = data.tickets()[position];
  const Tree unchanged = fields;
  change_fields(fields, edit.changes);
  if (edit.move == Move::stay) return fields == unchanged ? files : BoardText{data.dump(), files.archive};

  TicketFile archive(files.archive);
  if (const auto* twin = board.archive.find(ticket.id); twin == nullptr) {
    archive.tickets().push_back(fields);
  } else if (twin->name == ticket.name && twin->desc == ticket.desc) {
    // An earlier move was killed between its two files.
    archive.tickets()[board.archive.position(*twin)] = fields;
  } else {
    fail(ErrorKind::invalid, "the archive has another ticket with the id {}. Give one of them a new id.", ticket.id);
  }
  data.tickets().erase(position);
  return {data.dump(), archive.dump()};
}

void refuse_new_problems(const tickets::Board& before, const tickets::Board& after) {
  const auto problems = tickets::problems_of(after);
  if (problems.empty()) return;
  const auto old = tickets::problems_of(before);
  const std::set<std::string> known(old.begin(), old.end());
  for (const auto& problem : problems) {
    if (!known.contains(problem)) fail(ErrorKind::invalid, "the board was not changed, because then {}.", problem);
  }
}

}  // namespace

EditResult edit_board(const Location& location, const EditOptions& options,
                      const std::function<Edit(const tickets::Board&)>& choose) {
  std::optional<BoardLock> lock;
  if (!options.dry_run) {
    std::filesystem::create_directories(location.folder());
    lock.emplace(location.folder(), options.operation);
  }
  for (int tries = 0; tries < max_edit_tries; ++tries) {
    const BoardText files = read_board_text(location);
    const tickets::Board board = parse_board(location, files);
    if (options.expected_version && *options.expected_version != board.version) {
      fail(ErrorKind::conflict, "{} has changed: it is at version {}, not {}. Read it again and repeat the change.",
           location.data.string(), board.version, *options.expected_version);
    }
    const Edit edit = choose(board);
    const BoardText edited = apply_edit(files, board, edit);
    EditResult result{parse_board(location, edited), edit.id, edited != files};
    refuse_new_problems(board, result.board);
    if (options.dry_run || !result.changed) return result;

    // An editor or git takes no lock.
    if (read_board_text(location) != files) continue;
    // The archive first: a kill in between leaves the ticket in both files, never in neither.
    if (edited.archive && edited.archive != files.archive) sys::write_file(location.archive(), *edited.archive);
    if (edited.data) sys::write_file(location.data, *edited.data);
    return result;
  }
  fail(ErrorKind::conflict, "{} keeps changing without its lock. Stop what is writing to it, and try again.",
       location.data.string());
}

}  // namespace cs::board
