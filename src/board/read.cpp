#include "board/read.hpp"

#include <algorithm>

#include "board/fields.hpp"
#include "board/typed_file.hpp"
#include "core/text.hpp"
#include "sys/crypto.hpp"

namespace cs::board {
namespace {

constexpr std::size_t max_spec_bytes = 1 << 20;
constexpr std::size_t version_digits = 32;

std::string read_human_gate(const json::View& gate) {
  if (gate.is_boolean()) return gate.boolean() ? "human_gate is true" : "";
  return text_of(gate);
}

tickets::Ticket read_ticket(const Fields& fields, const sys::Path& path) {
  std::string id = fields.required("id");
  const auto status =
      tickets::parse_status(fields.required("status"), fmt::format("{}: the status of {}", path.string(), id));
  return {.id = std::move(id),
          .status = status,
          .name = fields.text("name"),
          .desc = fields.text("desc"),
          .epic = fields.text("epicId"),
          .area = fields.text("area"),
          .priority = fields.text("priority"),
          .depends_on = tickets::split_ids(fields.texts("depends_on")),
          .human_gate = read_human_gate(fields["human_gate"]),
          .test_command = fields.text("testCmd"),
          .evidence = fields["evidence"].is_text() || !fields["evidence"].present() ? fields.text("evidence")
                                                                                    : fields["evidence"].dump(),
          .traces_to = tickets::split_ids(fields.texts("traces_to")),
          .scope_exception = fields.text("scope_exception"),
          .dev = {fields.text("dev_runtime"), fields.text("dev_model")},
          .reviewer = {fields.text("reviewer_runtime"), fields.text("reviewer_model")}};
}

void read_ticket_file(const std::optional<std::string>& content, const sys::Path& path, tickets::TicketList& into,
                      std::vector<std::string>& epics) {
  if (!content || is_blank(content)) return;
  const auto document = parse_typed_file(*content, path);
  const Fields root(document.root());
  for (const auto& epic : root["epics"].items_or_none()) epics.push_back(Fields(epic).text("id"));
  for (const auto& item : root["tickets"].items()) {
    const Fields fields(item);
    if (!into.add(read_ticket(fields, path))) {
      fail(ErrorKind::invalid, "{} has two tickets with the id {}. Give one of them a new id.", path.string(),
           fields.text("id"));
    }
  }
}

std::map<std::string, std::string> read_by_area(const Fields& areas) {
  std::map<std::string, std::string> values;
  for (const auto& [area, value] : areas.members()) {
    if (!values.emplace(text::lower(text::trim(area)), text_of(value)).second) value.fail_expected("given only once");
  }
  return values;
}

tickets::Role read_role(const Fields& role) { return {role.text("runtime"), role.text("model")}; }

// Unknown keys are other tools', but one of these misspelt would switch a guard off in silence.
void refuse_delivery_slips(const Fields& delivery, const sys::Path& file) {
  const std::vector<std::string> known{"enabled", "coordination", "checks"};
  for (const auto& member : delivery.members()) {
    const auto meant = text::nearest(member.first, known);
    if (!meant || delivery[*meant].present()) continue;
    fail(ErrorKind::invalid, "{}: delivery has the key \"{}\". Did you mean \"{}\"?", file.string(), member.first,
         *meant);
  }
}

}  // namespace

bool is_blank(const std::optional<std::string>& file) { return !file || text::trim(text::without_bom(*file)).empty(); }

BoardText read_board_text(const Location& location) {
  // In the reverse of the order of writing, so that a ticket on its way to the archive is never missed.
  auto data = sys::read_file_if_exists(location.data);
  return {std::move(data), sys::read_file_if_exists(location.archive())};
}

tickets::Board parse_board(const Location& location, const BoardText& files) {
  tickets::Board board;
  read_ticket_file(files.data, location.data, board.live, board.epics);
  read_ticket_file(files.archive, location.archive(), board.archive, board.epics);
  board.version = "sha256:" + (files.data ? sys::sha256_hex(*files.data).substr(0, version_digits) : "absent");
  return board;
}

tickets::Board read_board(const Location& location) {
  const BoardText files = read_board_text(location);
  if (!files.data) {
    fail(ErrorKind::invalid,
         "there is no board at {}. Name yours with --board, or start one with `countersign ticket add`.",
         location.data.string());
  }
  if (is_blank(files.data)) {
    fail(ErrorKind::invalid, "{} is empty. Restore it, or start again with `countersign ticket add`.",
         location.data.string());
  }
  return parse_board(location, files);
}

tickets::Plan read_plan(const Location& location) {
  const auto content = sys::read_file_if_exists(location.plan());
  if (!content) return {};
  const auto document = parse_typed_file(*content, location.plan());
  const json::View listed = Fields(document.root())["sections"];
  if (!listed.is_object()) listed.fail_expected("an object");
  const Fields sections(listed);
  tickets::Plan plan;
  const auto read_section = [&](std::string_view name) {
    for (const auto& entry : sections[name].items_or_none()) {
      const Fields item(entry);
      plan.in_scope.push_back({item.required("id"), item.text("text"), item.text("enforce")});
    }
  };
  for (const auto* name : {"deliverables", "useCases", "functional"}) read_section(name);
  plan.gating = std::ranges::any_of(plan.in_scope, [](const auto& item) { return !item.text.empty(); });
  for (const auto* name : {"nonFunctional", "milestones"}) read_section(name);
  return plan;
}

tickets::Project read_project(const Location& location) {
  const auto content = sys::read_file_if_exists(location.config);
  if (!content) return {};
  const auto document = parse_typed_file(*content, location.config);
  const Fields root(document.root());
  const Fields roles = root.object("crossReview");
  const Fields model = root.object("model");
  const Fields delivery = root.object("delivery");
  refuse_delivery_slips(delivery, location.config);
  const json::View coordination = delivery["coordination"];
  return {
      .dev = read_role(roles.object("dev")),
      .reviewer = read_role(roles.object("reviewer")),
      .test_commands = read_by_area(root.object("orchestrator").object("testCmd")),
      .default_model = model.text("default"),
      .model_floors = read_by_area(model.object("floors")),
      .guarded = delivery["enabled"].boolean_or(false),
      .coordination = coordination.present() ? coordination.as<tickets::Coordination>() : tickets::Coordination::local,
      .checks = delivery.texts("checks")};
}

std::string read_spec(const Location& location, const std::string& id) {
  // An id is a label, and must not lead out of the folder.
  const std::string name = text::contains(id, "/") ? tickets::path_segment(id) : id;
  const auto spec = sys::read_file_if_exists(location.specs() / (name + ".md"), max_spec_bytes);
  return text::replace_all(text::trim(text::without_bom(spec.value_or(""))), "\r\n", "\n");
}

}  // namespace cs::board
