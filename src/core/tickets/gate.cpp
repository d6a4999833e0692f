#include "core/tickets/gate.hpp"

#include <algorithm>

#include "core/text.hpp"

namespace cs::tickets {
namespace {

constexpr auto tiers_by_strength = std::to_array<std::string_view>({"haiku", "sonnet", "opus"});

std::string setting_for_area(const std::map<std::string, std::string>& by_area, const Ticket& ticket) {
  const auto found = by_area.find(text::lower(ticket.area));
  return found == by_area.end() ? "" : found->second;
}

std::string fallback_model(const Ticket& ticket, const Project& project) {
  const std::string model = project.default_model.empty() ? "sonnet" : project.default_model;
  const std::string floor = setting_for_area(project.model_floors, ticket);
  const auto rank = find_name(tiers_by_strength, model);
  return rank && find_name(tiers_by_strength, floor) > rank ? floor : model;
}

Role resolve_role(const Role& own, const Role& preset, const std::string& fallback) {
  Role role{text::lower(own.runtime.empty() ? preset.runtime : own.runtime), own.model};
  // A model id belongs to the runtime that it was written beside; a tier suits any.
  const bool preset_fits = preset.runtime.empty() || text::iequals(preset.runtime, role.runtime) ||
                           find_name(tiers_by_strength, preset.model);
  if (role.model.empty() && preset_fits) role.model = preset.model;
  if (role.model.empty()) role.model = fallback;
  if (find_name(tiers_by_strength, role.model)) role.model = text::lower(role.model);
  return role;
}

std::optional<std::string> status_refusal(const Ticket& ticket, Start start) {
  const bool under_way = ticket.status == Status::in_progress || ticket.status == Status::review;
  // `todo` may be resumed, as a run can be killed before its first write.
  if (ticket.status == Status::todo || (under_way && start == Start::resume)) return std::nullopt;
  if (under_way) {
    return fmt::format("it is already {}. Continue it with `countersign run {} --resume`.", name_of(ticket.status),
                       typed_id(ticket.id));
  }
  return fmt::format(
      "it is {}, and only a todo ticket runs. When it is ready: `countersign ticket set-status {} todo`.",
      name_of(ticket.status), typed_id(ticket.id));
}

std::optional<std::string> scope_refusal(const Ticket& ticket, const Plan& plan) {
  if (!plan.gating || !ticket.scope_exception.empty()) return std::nullopt;
  constexpr std::string_view fix = "Change its traces_to or the plan, or give it a scope_exception.";
  for (const auto& id : ticket.traces_to) {
    if (text::lower(id).starts_with("out-")) {
      return fmt::format("it traces to {}, which is out of the plan's scope. {}", id, fix);
    }
  }
  if (std::ranges::any_of(ticket.traces_to, [&](const std::string& id) { return plan.find(id) != nullptr; })) {
    return std::nullopt;
  }
  if (ticket.traces_to.empty()) return fmt::format("it traces to nothing in the plan. {}", fix);
  return fmt::format("it traces only to {}, which the plan does not define as work in scope. {}",
                     text::join(ticket.traces_to, ", "), fix);
}

}  // namespace

std::vector<std::string> refusals(const Ticket& ticket, const Board& board, const Plan& plan, Start start) {
  if (!board.is_live(ticket)) return {fmt::format("it is in the archive, as {}.", name_of(ticket.status))};
  std::vector<std::string> reasons;
  if (auto reason = status_refusal(ticket, start)) reasons.push_back(std::move(*reason));
  if (!ticket.human_gate.empty()) {
    reasons.push_back(fmt::format("it waits for a person ({}). Remove its human_gate once they agree.",
                                  text::one_line(ticket.human_gate)));
  }
  for (const auto& id : ticket.depends_on) {
    const Ticket* dependency = board.find(id);
    if (dependency == nullptr) {
      reasons.push_back(fmt::format("it depends on {}, which does not exist. Correct its depends_on.", id));
    } else if (dependency->status != Status::done && board.archive.find(id) == nullptr) {
      reasons.push_back(fmt::format("it depends on {}, which is {}. Finish that first.", dependency->id,
                                    name_of(dependency->status)));
    }
  }
  if (auto reason = scope_refusal(ticket, plan)) reasons.push_back(std::move(*reason));
  return reasons;
}

Roles roles_of(const Ticket& ticket, const Project& project) {
  const std::string fallback = fallback_model(ticket, project);
  return {resolve_role(ticket.dev, project.dev, fallback), resolve_role(ticket.reviewer, project.reviewer, fallback)};
}

std::vector<std::string> role_refusals(const std::string& id, const Roles& roles) {
  if (roles.dev.runtime.empty() || roles.reviewer.runtime.empty()) {
    return {
        fmt::format("it has no {} runtime. Set crossReview in config.json, or run `countersign ticket set-routing {} "
                    "--dev-runtime claude --reviewer-runtime codex`.",
                    roles.dev.runtime.empty() ? "dev" : "reviewer", typed_id(id))};
  }
  if (roles.dev == roles.reviewer) {
    return {fmt::format("{} would review its own work. Give the reviewer another runtime or another model.",
                        describe(roles.dev))};
  }
  return {};
}

std::string describe(const Role& role) {
  return role.runtime.empty() ? "not set" : fmt::format("{} ({})", role.runtime, role.model);
}

std::string test_command_of(const Ticket& ticket, const Project& project) {
  return ticket.test_command.empty() ? setting_for_area(project.test_commands, ticket) : ticket.test_command;
}

std::vector<std::string> checks_of(const std::string& test_command, const Ticket& ticket, const Project& project,
                                   const Plan& plan) {
  std::vector<std::string> checks;
  const auto add = [&](const std::string& command) {
    if (!command.empty() && std::ranges::find(checks, command) == checks.end()) checks.push_back(command);
  };
  add(test_command);
  for (const auto& command : project.checks) add(command);
  for (const auto& id : ticket.traces_to) {
    if (const PlanItem* item = plan.find(id)) add(item->enforce);
  }
  return checks;
}

}  // namespace cs::tickets
