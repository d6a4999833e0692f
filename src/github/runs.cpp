#include "github/runs.hpp"

#include "core/text.hpp"
#include "sys/console.hpp"
#include "sys/parallel.hpp"
#include "sys/secrets.hpp"

namespace cs::github {
namespace {

// What follows the last error is the runner cleaning up.
std::string log_up_to_failure(std::string_view log) {
  constexpr std::size_t kept = 64 << 10;
  log = text::without_bom(log);
  if (const auto error = log.rfind("##[error]"); error != std::string_view::npos) {
    log = log.substr(0, log.find('\n', error));
  }
  if (log.size() > kept) {
    log.remove_prefix(log.size() - kept);
    log.remove_prefix(log.find('\n') + 1);
  }
  std::string result;
  for (auto line : text::lines(log)) {
    const auto space = line.find(' ');
    if (space != std::string_view::npos && parse_time(line.substr(0, space))) line.remove_prefix(space + 1);
    result.append(line).append("\n");
  }
  return result;
}

std::string job_log(Client& client, const RepoName& repo, const Check& check) {
  if (!check.from_actions) return "";
  const auto reply = client.send(repo, {.path = fmt::format("/actions/jobs/{}/logs", check.check_run_id)});
  if (reply.ok()) return log_up_to_failure(reply.body);
  // Expired, too large or withheld: the failure still counts, with less evidence.
  sys::progress("The log of {} is not available: {}", check.name, failure_text(reply));
  return "";
}

std::string failure_annotations(Client& client, const RepoName& repo, const Check& check) {
  std::string result;
  const auto reply =
      client.checks_reader(repo).find(repo, fmt::format("/check-runs/{}/annotations?per_page=100", check.check_run_id));
  if (!reply) return result;
  for (const auto& note : reply->root().items()) {
    if (note["annotation_level"].str_or() != "failure") continue;
    result += fmt::format("{}:{}: {}\n", note["path"].str_or(), note["start_line"].integer_or(0),
                          text::clip(text::one_line(sys::redact(note["message"].str_or())), 1000));
  }
  return result;
}

}  // namespace

bool run_has_ended(Client& client, const RepoName& repo, const RunId& run) {
  const auto reply = client.find(repo, fmt::format("/actions/runs/{}/attempts/{}", run.id, run.attempt));
  return reply && (*reply)["status"].str_or() == "completed";
}

FailureEvidence failure_evidence(Client& client, const RepoName& repo, const Check& check) {
  FailureEvidence evidence;
  if (check.check_run_id == 0) return evidence;
  sys::together({[&] { evidence.log = job_log(client, repo, check); },
                 [&] { evidence.annotations = failure_annotations(client, repo, check); }});
  return evidence;
}

}  // namespace cs::github
