#include "steps/writing/orders.hpp"

#include <algorithm>

#include "agents/reach.hpp"
#include "core/text.hpp"
#include "steps/claim.hpp"
#include "steps/develop.hpp"
#include "store/state_store.hpp"
#include "sys/clock.hpp"
#include "sys/console.hpp"
#include "sys/crypto.hpp"
#include "sys/env.hpp"
#include "sys/git/checkout.hpp"
#include "sys/parallel.hpp"
#include "sys/secrets.hpp"

namespace cs::steps {
namespace {

// Beyond the work's own time: to set up a runner, and for the lease also to wait for two.
constexpr auto job_margin = std::chrono::minutes(15);
constexpr auto lease_margin = std::chrono::minutes(60);

// In Actions the program is installed later, by the work job, so at most its login can be checked.
std::optional<std::string> why_not_set_up(const AgentConfig& agent) {
  const bool needs_no_login = agent.runtime == Runtime::command || (agent.key_env.empty() && !agent.base_url.empty());
  const auto reach = agents::reach_developer(agent);
  if (reach.by || (sys::in_actions() && needs_no_login)) return std::nullopt;
  return fmt::format("For {} to write, {}.", agent.name, reach.missing);
}

json::Value work_order_json(const WorkOrder& order) {
  return json::object({{"kind", order.kind},
                       {"repo", order.subject.repo},
                       {"number", order.subject.number},
                       {"agent", order.agent},
                       {"lease", order.lease},
                       {"runtimes", order.runtimes},
                       {"keys", order.keys},
                       {"minutes", order.minutes},
                       {"digest", order.digest}});
}

std::optional<HeldOrder> order_in(const State& state, const std::string& lease) {
  for (const auto& [repo, records] : state.repos) {
    for (const auto& [number, record] : records.subjects) {
      if (const auto* held = held_lease(state, {repo, number}, lease, sys::now()))
        return HeldOrder{{repo, number}, *held};
    }
  }
  return std::nullopt;
}

}  // namespace

Writers find_writers(Session& session, const std::vector<AgentName>& authors) {
  const auto reviewers = usual_reviewers(session.config());
  Writers writers;
  std::vector<std::string> missing;
  for (const auto& agent : session.config().agents) {
    if (!agent.runtime) continue;
    auto all_authors = authors;
    all_authors.push_back(agent.name);
    if (const auto reason = why_not_set_up(agent)) {
      missing.push_back(*reason);
    } else if (!is_independent(all_authors, reviewers)) {
      missing.push_back(
          fmt::format("No other agent could review what {} writes: set up a second reviewer.", agent.name));
    } else {
      writers.able.push_back(agent.name);
    }
  }
  writers.missing =
      writers.able.empty() && missing.empty() ? "No agent has a runtime to write with." : text::join(missing, " ");
  return writers;
}

Claim job_claim(Session& session, Claim claim) {
  const auto& work = session.config().work;
  claim.id = sys::random_hex(16);
  claim.run = session.run();
  claim.duration = work.timeout + lease_margin;
  claim.limit_usd = work.max_cost;
  // With only a sliver of its allowance an agent stops halfway, and that money is lost.
  claim.estimate_usd = work.max_cost / 5;
  return claim;
}

WritingContext project_context(Session& session, const RepoName& repo) {
  const auto tip = session.default_tip(repo);
  git::fetch_commits(session.objects(repo), session.remote(repo), {tip}, git::History::tip_only);
  return {.instructions = writing_instructions(session.objects(repo), tip),
          .test_command = session.config().work.commands_for(repo).test_command,
          .protect = session.config().work.protect};
}

WorkOrder issue_order(Session& session, const Subject& subject, const Lease& lease,
                      const std::vector<AgentName>& agents, const Brief& brief) {
  const auto text = sys::redact(encode_brief(brief));
  sys::write_file(work_file(lease.id, WorkFile::brief), text);
  if (sys::in_actions() && subject.repo != session.home()) {
    const auto& objects = session.objects(subject.repo);
    git::fetch_commits(objects, session.remote(subject.repo), brief.commits, git::History::tip_only);
    sys::write_file(work_file(lease.id, WorkFile::source), git::pack_commits(objects, brief.commits));
  }

  const auto minutes = std::chrono::ceil<std::chrono::minutes>(session.config().work.timeout + job_margin);
  WorkOrder order{.lease = lease.id,
                  .subject = subject,
                  .kind = lease.kind,
                  .agent = lease.agent,
                  .digest = sys::sha256_hex(text),
                  .minutes = static_cast<int>(minutes.count())};
  for (const auto& name : agents) {
    const auto& agent = session.config().agent(name);
    if (agent.runtime) order.runtimes.push_back(*agent.runtime);
    std::ranges::copy(agents::credential_variables(agent), std::back_inserter(order.keys));
  }
  return order;
}

std::optional<HeldOrder> find_order(Session& session, std::string_view lease) {
  const auto id = text::lower(text::trim(lease));
  if (id.size() < 16 || id.size() > 32 || id.find_first_not_of("0123456789abcdef") != std::string::npos) {
    fail(ErrorKind::invalid, "'{}' is not a lease. Pass the id that `countersign claim` printed.",
         text::clip(lease, 40));
  }
  State state;
  sys::together({[&] { state = session.store().read(); }, [&] { session.config(); }});
  if (auto order = order_in(state, id)) return order;
  // The claim is moments old, and a replica that lags does not have it yet.
  sys::back_off(2);
  return order_in(session.store().refresh(), id);
}

json::Value orders_to_json(const std::vector<WorkOrder>& orders) { return json::array_of(orders, work_order_json); }

void hand_over(const std::vector<WorkOrder>& orders) {
  if (orders.empty()) return;
  sys::set_step_output("work", orders_to_json(orders).dump());
  // The runner drops a job's output that holds any line of a secret, and CODEX_AUTH_JSON has lines of one brace.
  const auto strings = json::array_of(orders, [](const WorkOrder& order) { return work_order_json(order).dump(); });
  sys::set_step_output("matrix", text::replace_all(text::replace_all(strings.dump(), "{", "\\u007b"), "}", "\\u007d"));
}

}  // namespace cs::steps
