#include "core/tickets/gate.hpp"

#include <catch2/catch_test_macros.hpp>

#include "core/text.hpp"

using namespace cs;
using namespace cs::tickets;

namespace {

std::string reasons_for(const Ticket& ticket, const Plan& plan = {}, Start start = Start::fresh) {
  Board board;
  board.live.add(ticket);
  board.live.add({.id = "T-open", .status = Status::review});
  board.live.add({.id = "T-done", .status = Status::done});
  board.archive.add({.id = "T-dropped", .status = Status::wont_do});
  return text::join(refusals(board.get(ticket.id), board, plan, start), "\n");
}

}  // namespace

TEST_CASE("a todo ticket whose dependencies are done or archived may run") {
  CHECK(reasons_for({.id = "T-1", .depends_on = {"t-done", "T-dropped"}}).empty());
}

TEST_CASE("every reason for a refusal is given at once") {
  const auto reasons = reasons_for(
      {.id = "T-1", .status = Status::backlog, .depends_on = {"T-open", "T-9"}, .human_gate = "owner sign-off"},
      {.gating = true});
  for (const auto* part : {"it is backlog", "owner sign-off", "T-open, which is review", "T-9, which does not exist",
                           "traces to nothing"}) {
    CHECK(text::contains(reasons, part));
  }
}

TEST_CASE("resuming lifts the status gate and no other") {
  Ticket ticket{.id = "T-1", .status = Status::in_progress};
  CHECK(text::contains(reasons_for(ticket), "--resume"));
  CHECK(reasons_for(ticket, {}, Start::resume).empty());
  ticket.human_gate = "legal";
  CHECK(text::contains(reasons_for(ticket, {}, Start::resume), "legal"));
  CHECK(!reasons_for({.id = "T-1", .status = Status::blocked}, {}, Start::resume).empty());
}

TEST_CASE("a gating plan admits what traces to it and to nothing out of scope") {
  const Plan plan{.gating = true, .in_scope = {{"FR-1", "Totals"}}};
  CHECK(reasons_for({.id = "T-1", .traces_to = {"fr-1", "FR-99"}}, plan).empty());
  CHECK(text::contains(reasons_for({.id = "T-1", .traces_to = {"FR-99"}}, plan), "does not define"));
  CHECK(text::contains(reasons_for({.id = "T-1", .traces_to = {"FR-1", "OUT-2"}}, plan), "OUT-2"));
  CHECK(reasons_for({.id = "T-1", .traces_to = {"OUT-2"}, .scope_exception = "hotfix"}, plan).empty());
  CHECK(reasons_for({.id = "T-1", .traces_to = {"OUT-2"}}).empty());
}

TEST_CASE("roles come from the ticket, then the project, then the default model raised to the area's floor") {
  const Project project{.dev = {"claude", "claude-sonnet-4-5"},
                        .reviewer = {"codex", ""},
                        .default_model = "haiku",
                        .model_floors = {{"infra", "opus"}}};
  CHECK(roles_of({}, project).dev == Role{"claude", "claude-sonnet-4-5"});
  CHECK(roles_of({}, project).reviewer == Role{"codex", "haiku"});
  CHECK(roles_of({.area = "Infra"}, project).reviewer == Role{"codex", "opus"});
  CHECK(roles_of({.area = "infra", .reviewer = {"", "Sonnet"}}, project).reviewer == Role{"codex", "sonnet"});
  CHECK(roles_of({.dev = {"Codex", ""}}, project).dev == Role{"codex", "haiku"});
}

TEST_CASE("the reviewer must be set and differ from the developer") {
  CHECK(role_refusals("T-1", {{"claude", "sonnet"}, {"claude", "opus"}}).empty());
  CHECK(role_refusals("T-1", {{"claude", "opus"}, {"claude", "opus"}}).size() == 1);
  CHECK(role_refusals("T-1", {{"claude", "opus"}, {"", "opus"}}).size() == 1);
}

TEST_CASE("checks are the test command, the project's and the plan's, each once") {
  const Plan plan{.in_scope = {{"FR-1", "", "make audit"}, {"FR-2", "", "make other"}}};
  CHECK(checks_of("make test", {.traces_to = {"FR-1"}}, {.checks = {"make lint", "make test"}}, plan) ==
        std::vector<std::string>{"make test", "make lint", "make audit"});
}

TEST_CASE("any id and name give a valid branch and one folder") {
  CHECK(branch_of({.id = "T-042", .name = "Add up the cart!"}) == "feat/T-042-add-up-the-cart");
  CHECK(branch_of({.id = "../../x.lock", .name = "장바구니"}) == "feat/x-lock-ticket");
  CHECK(branch_of({.id = "T-1", .name = std::string(90, 'a')}) == "feat/T-1-" + std::string(40, 'a'));
}

TEST_CASE("a long chain of dependencies is fine until it closes into a cycle") {
  Board board;
  for (int i = 1; i < 5000; ++i)
    board.live.add({.id = fmt::format("T-{}", i), .depends_on = {fmt::format("T-{}", i + 1)}});
  CHECK(problems_of(board) == std::vector<std::string>{"T-4999 depends on T-5000, which does not exist"});
  board.live.add({.id = next_id(board), .depends_on = {"T-1"}});
  CHECK(problems_of(board).size() == 5000);
}
