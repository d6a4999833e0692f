#include <algorithm>

#include "board/edit.hpp"
#include "cli/board_options.hpp"
#include "core/text.hpp"
#include "core/tickets/gate.hpp"
#include "steps/session.hpp"
#include "sys/console.hpp"

namespace cs::cli {
namespace {

using TicketChanges = std::vector<board::FieldChange>;

enum class TicketPriority { p0, p1, p2, p3 };
constexpr auto names(TicketPriority) { return std::to_array<std::string_view>({"P0", "P1", "P2", "P3"}); }

std::vector<Option> routing_options() {
  return {{"dev-runtime", "AGENT", "Who implements: claude, codex or a configured agent"},
          {"dev-model", "MODEL", "Its model: haiku, sonnet, opus or a model id"},
          {"reviewer-runtime", "AGENT", "Who reviews"},
          {"reviewer-model", "MODEL", "Its model"}};
}

std::string field_of_flag(const std::string& flag) { return text::replace_all(flag, "-", "_"); }

std::string filled_flag(const Arguments& arguments, const std::string& flag) {
  std::string value(text::trim(arguments.text(flag).value_or("")));
  if (value.empty()) fail(ErrorKind::invalid, "--{} needs a value that is not empty.", flag);
  return value;
}

// A board needs no repository.
Config config_beside_board() {
  const auto checkout = git::Repository::find(".");
  return checkout ? steps::checkout_config(*checkout) : Config();
}

std::string known_runtime(const std::string& typed) {
  const AgentName name = parse_agent(typed);
  return (Config().find_agent(name) != nullptr ? name : config_beside_board().agent(name).name).str();
}

TicketChanges routing_changes(const Arguments& arguments) {
  TicketChanges changes;
  for (const auto& option : routing_options()) {
    if (!arguments.has(option.name)) continue;
    const std::string value = filled_flag(arguments, option.name);
    changes.push_back({field_of_flag(option.name), option.name.ends_with("runtime") ? known_runtime(value) : value});
  }
  return changes;
}

json::Value ticket_json(const tickets::Ticket& ticket) {
  const auto or_null = [](const std::string& value) { return value.empty() ? json::Value() : json::Value(value); };
  return json::object({{"id", ticket.id},
                       {"status", ticket.status},
                       {"name", or_null(ticket.name)},
                       {"desc", or_null(ticket.desc)},
                       {"epicId", or_null(ticket.epic)},
                       {"area", or_null(ticket.area)},
                       {"priority", or_null(ticket.priority)},
                       {"depends_on", ticket.depends_on},
                       {"human_gate", or_null(ticket.human_gate)},
                       {"traces_to", ticket.traces_to},
                       {"scope_exception", or_null(ticket.scope_exception)},
                       {"testCmd", or_null(ticket.test_command)},
                       {"dev_runtime", or_null(ticket.dev.runtime)},
                       {"dev_model", or_null(ticket.dev.model)},
                       {"reviewer_runtime", or_null(ticket.reviewer.runtime)},
                       {"reviewer_model", or_null(ticket.reviewer.model)},
                       {"evidence", or_null(ticket.evidence)}});
}

Exit write_ticket(const Arguments& arguments, const std::string& operation,
                  const std::function<board::Edit(const tickets::Board&)>& choose) {
  const auto location = board_location(arguments);
  if (operation != "add" && board::is_blank(sys::read_file_if_exists(location.data)))
    board::read_board(location);  // says where it looked
  const auto result = board::edit_board(
      location, {"ticket " + operation, arguments.text("expect-version"), arguments.dry_run()}, choose);
  const tickets::Ticket& ticket = result.board.get(result.id);
  const std::string_view verb = operation == "add" ? "added" : "updated";
  arguments.print(result.changed ? fmt::format("{} {}{}", ticket.id, arguments.dry_run() ? "would be " : "", verb)
                                 : fmt::format("{} is unchanged", ticket.id),
                  json::object({{"changed", result.changed},
                                {"dry_run", arguments.dry_run()},
                                {"version", result.board.version},
                                {"ticket", ticket_json(ticket)}}));
  return Exit::done;
}

Exit change_ticket(const Arguments& arguments, const std::string& operation, const TicketChanges& changes) {
  return write_ticket(arguments, operation, [&](const tickets::Board&) {
    return board::Edit{arguments.operands.at(0), changes};
  });
}

Exit add_one_ticket(const Arguments& arguments) {
  TicketChanges fields{{"name", filled_flag(arguments, "name")}};
  const auto take = [&](const std::string& flag, const std::string& key) {
    if (arguments.has(flag)) fields.push_back({key, filled_flag(arguments, flag)});
  };
  take("desc", "desc");
  take("epic", "epicId");
  take("area", "area");
  if (const auto priority = arguments.choice<TicketPriority>("priority")) fields.push_back({"priority", *priority});
  fields.push_back({"status", arguments.choice<tickets::Status>("status").value_or(tickets::Status::todo)});
  for (const std::string flag : {"depends-on", "traces-to"}) {
    if (arguments.has(flag)) fields.push_back({field_of_flag(flag), tickets::split_ids(arguments.all(flag))});
  }
  take("human-gate", "human_gate");
  take("scope-exception", "scope_exception");
  take("cmd", "testCmd");
  for (auto& change : routing_changes(arguments)) fields.push_back(std::move(change));

  const std::string id = arguments.has("id") ? filled_flag(arguments, "id") : "";
  if (!id.empty() && id != tickets::path_segment(id)) {
    fail(ErrorKind::invalid, "--id {} cannot name a branch. Use letters, digits, - and _, as in T-042.", id);
  }
  return write_ticket(arguments, "add", [&](const tickets::Board& board) {
    return board::Edit{id.empty() ? tickets::next_id(board) : id, fields, board::Move::add};
  });
}

Exit set_ticket_routing(const Arguments& arguments) {
  TicketChanges changes = routing_changes(arguments);
  if (changes.empty() != arguments.has("clear")) {
    fail(ErrorKind::invalid,
         "give either --clear, or one or more of --dev-runtime, --dev-model, --reviewer-runtime and --reviewer-model.");
  }
  if (changes.empty()) {
    for (const auto& option : routing_options()) changes.push_back({field_of_flag(option.name), std::nullopt});
  }
  return change_ticket(arguments, "set-routing", changes);
}

Exit set_ticket_test_command(const Arguments& arguments) {
  if (arguments.has("cmd") == arguments.has("clear")) fail(ErrorKind::invalid, "give either --cmd COMMAND or --clear.");
  board::FieldChange change{"testCmd", std::nullopt};
  if (arguments.has("cmd")) change.value = filled_flag(arguments, "cmd");
  return change_ticket(arguments, "set-testcmd", {change});
}

Exit set_ticket_status(const Arguments& arguments) {
  const auto status = tickets::parse_status(arguments.operands.at(1), "STATUS");
  if (status == tickets::Status::done && board::read_project(board_location(arguments)).guarded) {
    fail(ErrorKind::invalid, "under guarded delivery only `countersign delivery close` makes a ticket done.");
  }
  return change_ticket(arguments, "set-status", {{"status", status}});
}

Exit list_tickets(const Arguments& arguments) {
  const auto location = board_location(arguments);
  const auto board = board::read_board(location);
  const auto plan = board::read_plan(location);
  const auto status = arguments.choice<tickets::Status>("status");
  const auto& all = (arguments.has("archived") ? board.archive : board.live).all();
  std::size_t width = 2;
  for (const auto& ticket : all) width = std::max(width, ticket.id.size());

  std::string table;
  json::Value rows = json::array();
  for (const auto& ticket : all) {
    const auto refusals = tickets::refusals(ticket, board, plan, tickets::Start::fresh);
    if ((status && ticket.status != *status) || (arguments.has("eligible") && !refusals.empty())) continue;
    if (arguments.json())
      rows.push(std::move(ticket_json(ticket).set("eligible", refusals.empty()).set("refusals", refusals)));
    table += fmt::format("{:<{}}  {:<11}  {:<8}  {}\n", text::one_line(ticket.id), width, name_of(ticket.status),
                         refusals.empty() ? "yes" : "no", text::one_line(ticket.name));
  }
  const auto problems = tickets::problems_of(board);
  for (const auto& problem : problems) sys::progress("warning: {}", problem);
  arguments.print(
      table.empty() ? "No tickets." : fmt::format("{:<{}}  STATUS       ELIGIBLE  NAME\n{}", "ID", width, table),
      json::object({{"version", board.version}, {"tickets", std::move(rows)}, {"problems", problems}}));
  return Exit::done;
}

Exit show_ticket(const Arguments& arguments) {
  const auto location = board_location(arguments);
  const auto board = board::read_board(location);
  const tickets::Ticket& ticket = board.get(arguments.operands.at(0));
  const auto project = board::read_project(location);
  const auto refusals = tickets::refusals(ticket, board, board::read_plan(location), tickets::Start::fresh);
  const auto roles = tickets::roles_of(ticket, project);
  std::string tests = tickets::test_command_of(ticket, project);
  if (tests.empty()) tests = text::trim(config_beside_board().work.test_command);
  const std::string spec = board::read_spec(location, ticket.id);

  std::string shown = fmt::format("{}  {}\n", ticket.id, text::one_line(ticket.name));
  const auto row = [&](std::string_view label, std::string_view value) { shown += labelled_row(label, value); };
  row("status", name_of(ticket.status));
  row("area", ticket.area);
  row("priority", ticket.priority);
  row("depends on", text::join(ticket.depends_on, ", "));
  row("traces to", text::join(ticket.traces_to, ", "));
  row("exception", ticket.scope_exception);
  row("dev", tickets::describe(roles.dev));
  row("reviewer", tickets::describe(roles.reviewer));
  row("tests", tests.empty() ? "not set" : tests);
  row("evidence", ticket.evidence);
  if (refusals.empty()) row("eligible", "yes");
  for (const auto& refusal : refusals) row("eligible", "no: " + refusal);
  for (const auto& part : {ticket.desc, spec}) shown += part.empty() ? "" : fmt::format("\n{}\n", part);

  arguments.print(shown, ticket_json(ticket)
                             .set("spec", spec)
                             .set("dev", role_json(roles.dev))
                             .set("reviewer", role_json(roles.reviewer))
                             .set("test_command", tests)
                             .set("eligible", refusals.empty())
                             .set("refusals", refusals)
                             .set("version", board.version));
  return Exit::done;
}

CommandSpec ticket_writer(CommandSpec command) {
  command.options.push_back({"expect-version", "VERSION", "Refuse if the board has changed since it had this version"});
  command.options = with_board_options(std::move(command.options));
  command.writes = true;
  return command;
}

}  // namespace

void add_ticket(CommandTable& table) {
  std::vector<Option> fields{{"name", "TEXT", "The ticket's title (required)"},
                             {"desc", "TEXT", "What to do, and how to tell that it is done"},
                             {"id", "ID", "Its id (default: the next T-number)"},
                             {"status", "STATUS", "backlog, todo (default), in-progress, review, blocked or done"},
                             {"epic", "ID", "Its epic"},
                             {"area", "AREA", "The part of the project, which picks default commands and models"},
                             {"priority", "P0-P3", "Its priority"},
                             {"depends-on", "IDS", "Tickets that must be done first, with commas between", true},
                             {"traces-to", "IDS", "The plan items that it serves, with commas between", true},
                             {"human-gate", "TEXT", "What a person must agree to before it may run"},
                             {"scope-exception", "TEXT", "Why it may run outside the plan"},
                             {"cmd", "COMMAND", "Its test command"}};
  std::vector<Option> routing = routing_options();
  fields.insert(fields.end(), routing.begin(), routing.end());
  routing.push_back({"clear", "", "Remove all four, so that config.json's defaults apply"});

  table.push_back(ticket_writer({.name = "ticket add",
                                 .summary = "Add a ticket to the board",
                                 .options = fields,
                                 .example = "countersign ticket add --name 'Add up the cart' --cmd 'npm test'",
                                 .run = add_one_ticket}));
  table.push_back({.name = "ticket list",
                   .summary = "List the board's tickets",
                   .options = with_board_options({{"status", "STATUS", "Only those with this status"},
                                                  {"eligible", "", "Only those that may run now"},
                                                  {"archived", "", "Those in the archive"}}),
                   .example = "countersign ticket list --eligible",
                   .run = list_tickets});
  table.push_back({.name = "ticket show",
                   .summary = "Show a ticket, its roles, and why it may or may not run",
                   .operands = {"ID"},
                   .options = with_board_options({}),
                   .example = "countersign ticket show T-042",
                   .run = show_ticket});
  table.push_back(
      ticket_writer({.name = "ticket set-routing",
                     .summary = "Choose who implements a ticket and who reviews it",
                     .operands = {"ID"},
                     .options = routing,
                     .example = "countersign ticket set-routing T-042 --dev-runtime claude --reviewer-runtime codex",
                     .run = set_ticket_routing}));
  table.push_back(ticket_writer({.name = "ticket set-testcmd",
                                 .summary = "Set the command that tests a ticket's work",
                                 .operands = {"ID"},
                                 .options = {{"cmd", "COMMAND", "The command, which sh runs in the worktree"},
                                             {"clear", "", "Remove it, so that the area's default applies"}},
                                 .example = "countersign ticket set-testcmd T-042 --cmd 'npm test'",
                                 .run = set_ticket_test_command}));
  table.push_back(ticket_writer({.name = "ticket set-status",
                                 .summary = "Move a ticket to another status",
                                 .operands = {"ID", "STATUS"},
                                 .example = "countersign ticket set-status T-042 todo",
                                 .run = set_ticket_status}));
}

}  // namespace cs::cli
