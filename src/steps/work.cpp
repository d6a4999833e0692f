#include "steps/work.hpp"

#include <algorithm>
#include <filesystem>

#include "core/attempts.hpp"
#include "core/text.hpp"
#include "github/client.hpp"
#include "steps/develop.hpp"
#include "steps/writing/orders.hpp"
#include "sys/clock.hpp"
#include "sys/console.hpp"
#include "sys/crypto.hpp"
#include "sys/env.hpp"
#include "sys/git/checkout.hpp"
#include "sys/secrets.hpp"

namespace cs::steps {
namespace {

constexpr std::size_t max_source_bytes = std::size_t(2) << 30;

HeldOrder order_of_this_job(Session& session, const std::string& lease) {
  if (sys::in_actions() && (session.github().pushes_start_ci() || session.github().reviewer())) {
    fail(ErrorKind::invalid,
         "An agent must not run beside a token that can write. Give this job only a read-only GITHUB_TOKEN.");
  }
  const auto order = find_order(session, lease);
  if (!order) {
    fail(ErrorKind::conflict, "The lease {} has ended, so nothing is spent. The next step claims what is still due.",
         lease);
  }
  if (order->lease.run != session.run()) {
    fail(ErrorKind::conflict,
         "The lease {} belongs to another run, or to an earlier attempt of this one, so nothing is spent. To try "
         "again, re-run all jobs.",
         lease);
  }
  return *order;
}

void load_source(Session& session, const HeldOrder& order, const Brief& brief) {
  const auto& objects = session.objects(order.subject.repo);
  if (const auto pack = sys::read_file_if_exists(work_file(order.lease.id, WorkFile::source), max_source_bytes)) {
    git::unpack_commits(objects, *pack);
  } else {
    git::fetch_commits(objects, session.remote(order.subject.repo), brief.commits, git::History::tip_only);
  }
}

WorkResult write_change(Session& session, const HeldOrder& order, const Brief& brief) {
  const auto& settings = session.config().work;
  const auto& objects = session.objects(order.subject.repo);
  const auto commands = settings.commands_for(order.subject.repo);
  const sys::TempDir place;
  WritingJob job{.agent = session.config().agent(order.lease.agent),
                 .folder = place.path() / repo_short_name(order.subject.repo),
                 .base = order.lease.head,
                 .prompt = brief.prompt,
                 .setup_command = commands.setup_command,
                 .test_command = commands.test_command,
                 .protect = settings.protect,
                 .timeout = std::min(settings.timeout, order.lease.expires_at - sys::now()),
                 .max_cost = order.lease.reserved_usd};
  if (!brief.model.empty()) job.agent.model = brief.model;
  git::check_out(objects, job.base, job.folder);
  auto written = develop_and_test(objects, job);
  if (written.problem) written.edits.clear();
  return {order.lease.id, written.problem, written.detail, written.usage.cost_usd, std::move(written.edits)};
}

WorkResult review_by_cli(Session& session, const HeldOrder& order, ReviewRequest request) {
  auto plan = plan_review(session.config(), std::move(request));
  plan.max_cost = std::min(plan.max_cost, order.lease.reserved_usd);
  const auto review = run_review(plan);
  return {.lease = order.lease.id, .cost_usd = review.usage.cost_usd, .review = review};
}

std::string describe_result(const WorkResult& result, const HeldOrder& order) {
  if (result.review) return fmt::format("The review's verdict is {}.", name_of(result.review->verdict));
  if (result.problem)
    return describe_end({.agent = order.lease.agent, .outcome = *result.problem, .detail = result.detail});
  return fmt::format("{} changed {}.", order.lease.agent, text::count(result.edits.size(), "file"));
}

}  // namespace

WorkReport work(Session& session, const std::string& lease) {
  const auto order = order_of_this_job(session, lease);
  const auto& id = order.lease.id;
  const auto text = read_work_file(id, WorkFile::brief);
  if (!text) {
    fail(ErrorKind::conflict,
         "There is no brief at {0}: the order was carried out already, or claimed on another machine. Run "
         "`countersign publish {1}` to settle it.",
         work_file(id, WorkFile::brief).string(), id);
  }
  const auto brief = decode_brief(*text, session.objects(order.subject.repo));
  if (session.dry_run()) return {true, brief.review ? fmt::format("Would review {}.", order.subject) : brief.prompt};
  load_source(session, order, brief);
  // Outside Actions there is no run to bind the lease to, so the brief is what can be used only once.
  if (!std::filesystem::remove(work_file(id, WorkFile::brief))) {
    fail(ErrorKind::conflict, "Another process is carrying out the order {}.", id);
  }

  const auto result = brief.review ? review_by_cli(session, order, *brief.review) : write_change(session, order, brief);
  // Anyone who can read the repository can download what this job uploads.
  const auto encoded = sys::redact(encode_result(result));
  sys::write_file(work_file(id, WorkFile::result), encoded);
  sys::set_step_output("digest", sys::sha256_hex(encoded));
  return {
      result.review ? result.review->verdict != Verdict::incomplete : !result.problem,
      fmt::format("{}: {} It cost {}.", order.subject, describe_result(result, order), text::dollars(result.cost_usd)),
      work_file(id, WorkFile::result).string(), result.cost_usd};
}

}  // namespace cs::steps
