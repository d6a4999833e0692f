// A product repository's whole job: tell the hub what to look at. The hub takes nothing else on trust.
#include "cli/actions_event.hpp"
#include "cli/command.hpp"
#include "codec/event.hpp"
#include "github/repository.hpp"
#include "steps/session.hpp"

namespace cs::cli {
namespace {

// Empty for a step that the hub starts itself.
std::string_view dispatch_type(const Event& event, const json::View& payload) {
  if (event.step == StepKind::issue) return "route-issue";
  if (event.step == StepKind::merge_queue) return "merge-group";
  if (event.step == StepKind::commit) return "score-event";
  if (event.step != StepKind::pull) return "";
  if (payload["pull_request"]["merged"].boolean_or(false)) return "pr-merged";
  return payload["pull_request"].present() || payload["comment"].present() ? "cross-review" : "score-event";
}

std::vector<json::Value> dispatch_payloads(const Event& event, const RepoName& repo) {
  if (event.step == StepKind::commit) return {json::object({{"repo", repo}, {"sha", event.head}})};
  std::vector<json::Value> payloads;
  payloads.reserve(event.numbers.size());
  for (const int number : event.numbers) {
    payloads.push_back(json::object({{"repo", repo}, {event.step == StepKind::issue ? "issue" : "pr", number}}));
  }
  return payloads;
}

// The hub would not obey anyone else either, but its job is billed, and it may be private where the product is not.
bool is_strangers_post(const json::View& payload, const RepoName& repo) {
  auto job = github::find_job_credentials();
  if (!job || !(payload["comment"].present() || payload["review"].present())) return false;
  return !github::Client(std::move(*job), true).can_write(repo, payload["sender"]["login"].str());
}

Exit run_forward(const Arguments& arguments) {
  const auto hub = parse_repo(arguments.required("hub"));
  const auto delivery = actions_event();
  const auto event = read_event(delivery.name, delivery.payload.root());
  const auto nothing = [&](const std::string& reason) {
    arguments.print("Nothing to forward. " + reason, json::object({{"sent", json::array()}, {"reason", reason}}));
    return Exit::done;
  };
  if (delivery.name == "repository_dispatch") return nothing("A dispatch is never passed on.");
  if (event.step == StepKind::none) return nothing(event.reason);
  const auto type = dispatch_type(event, delivery.payload.root());
  if (type.empty()) return nothing("Orders and scheduled passes start in the hub itself.");

  steps::Session session(std::nullopt, arguments.dry_run());
  if (session.home() == hub) return nothing("This repository is the hub.");
  if (is_strangers_post(delivery.payload.root(), session.home())) return nothing("Its author has no write access.");
  const auto payloads = dispatch_payloads(event, session.home());
  if (!arguments.dry_run()) {
    if (session.github().token_kind() == github::TokenKind::actions) {
      fail(ErrorKind::invalid,
           "A job's own token cannot reach {}. Add the secret COUNTERSIGN_TOKEN, with write access to its contents.",
           hub);
    }
    for (const auto& payload : payloads) github::dispatch(session.github(), hub, type, payload);
  }
  arguments.print(fmt::format("{} {} {} to {}.", event.reason, arguments.dry_run() ? "Would send" : "Sent", type, hub),
                  json::object({{"type", type}, {"sent", payloads}, {"reason", event.reason}}));
  return Exit::done;
}

}  // namespace

void add_forward(CommandTable& table) {
  table.push_back({.name = "forward",
                   .summary = "Pass the current Actions event on to a hub",
                   .options = {{"hub", "OWNER/NAME", "The hub that serves this repository"}},
                   .writes = true,
                   .example = "GITHUB_EVENT_NAME=pull_request GITHUB_EVENT_PATH=event.json "
                              "countersign forward --hub acme/hub --dry-run",
                   .run = run_forward});
}

}  // namespace cs::cli
