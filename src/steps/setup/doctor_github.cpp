// The checks of `doctor` that ask GitHub.
#include <algorithm>

#include "core/text.hpp"
#include "github/inspection.hpp"
#include "github/merging.hpp"
#include "steps/setup/examination.hpp"
#include "steps/setup/install.hpp"
#include "store/state_store.hpp"
#include "sys/env.hpp"

namespace cs::steps {
namespace {

constexpr auto writing_secrets =
    std::to_array<std::string_view>({"COUNTERSIGN_APP_PRIVATE_KEY", "COUNTERSIGN_TOKEN", "GH_PAT", "ORCHESTRATOR_PAT"});

bool has_actions_secret(const Examination& exam, std::string_view name) {
  return exam.secrets ? exam.secrets->contains(std::string(name)) : sys::env(name).has_value();
}

void examine_token(Examination& exam) {
  auto& client = exam.session.github();
  const auto& home = exam.session.home();
  github::repo_settings(client, home);
  exam.add("token", Health::ok,
           fmt::format("{} signs in as {}", github::find_credentials()->source, client.login(home)));
}

void examine_permissions(Examination& exam, const RepoName& repo) {
  auto& client = exam.session.github();
  const auto missing = github::missing_permissions(client, repo, exam.session.default_tip(repo));
  if (missing.empty()) {
    return exam.add(
        "permissions", Health::ok,
        fmt::format(fmt::runtime(client.token_kind() == github::TokenKind::app
                                     ? "The App has all that it needs on {}"
                                     : "The token can push to {}, and read its pull requests, issues and CI"),
                    repo));
  }
  exam.add("permissions", Health::failed, fmt::format("On {} the token lacks {}", repo, text::join(missing, ", ")),
           "Grant them, or use an App or a classic token with the repo scope.");
}

void examine_tier(Examination& exam) {
  auto& client = exam.session.github();
  const auto& home = exam.session.home();
  exam.secrets = github::secret_names(client, home);
  const bool writes = std::ranges::any_of(writing_secrets, [&](auto name) { return has_actions_secret(exam, name); });
  if (!exam.secrets && !sys::in_actions()) {
    exam.add("secrets", Health::skipped, "This token cannot list them, so this shell's variables stand in");
  }
  exam.result.tier = exam.hub ? InstallTier::product : writes ? InstallTier::writing : InstallTier::review;

  if (!writes && (exam.hub || !exam.config.github.hub_repos.empty())) {
    exam.add("secrets", Health::failed, "A job's own token cannot reach another repository, and there is no other",
             "Run: gh secret set COUNTERSIGN_TOKEN");
  }
  if (exam.secrets && exam.secrets->contains("COUNTERSIGN_APP_PRIVATE_KEY")) {
    const auto variables = github::variable_names(client, home);
    if (variables && !variables->contains("COUNTERSIGN_APP_ID")) {
      exam.add("secrets", Health::failed, "The App's key is set, but not its id",
               "Run: gh variable set COUNTERSIGN_APP_ID");
    }
  }
  const bool posts_as_another = writes || has_actions_secret(exam, "COUNTERSIGN_REVIEWER_TOKEN");
  if (posts_as_another && exam.secrets && !exam.hub && exam.config.github.accounts.empty()) {
    exam.add(
        "accounts", Health::warning,
        "Commands on this machine, such as explain, trust reviews posted by your own account or the Actions bot only",
        fmt::format("If the workflows post as another, list its login in accounts under [github] in {}.", config_path));
  }
}

void examine_actions(Examination& exam) {
  const auto settings = github::actions_settings(exam.session.github(), exam.session.home());
  const std::string place = "Settings > Actions > General.";
  if (!settings) {
    exam.add("actions", Health::skipped, "Only an administrator's token can read the Actions settings");
  } else if (!settings->enabled) {
    exam.add("actions", Health::failed, "Actions is turned off", "Turn it on in " + place);
  } else if (settings->allowed != "all") {
    exam.add("actions", settings->allowed == "selected" ? Health::warning : Health::failed,
             fmt::format("Only some actions may run ({})", settings->allowed),
             "Allow countersign's action and GitHub's own in " + place);
  } else {
    exam.add("actions", Health::ok, "Actions is on, and may run any action");
  }
  if (settings && settings->writes_by_default) {
    exam.add("actions", Health::warning,
             "Workflows get a write token by default, so code under test could merge itself",
             "Choose read under Workflow permissions in " + place);
  }
}

void examine_reviewer(Examination& exam) {
  auto& client = exam.session.github();
  const auto& home = exam.session.home();
  if (client.reviewer() == nullptr) {
    return has_actions_secret(exam, "COUNTERSIGN_REVIEWER_TOKEN")
               ? exam.add("reviewer", Health::skipped,
                          "The secret is there. Set it in this shell too, to have it checked")
               : exam.add("reviewer", Health::ok, "There is no second account, so a review is a comment and a status");
  }
  const auto login = client.reviewer()->login(home);
  if (login == client.login(home)) {
    exam.add("reviewer", Health::failed,
             fmt::format("Both tokens belong to {}, who cannot approve their own work", login),
             "Set COUNTERSIGN_REVIEWER_TOKEN to a second account's token.");
  } else if (!login.ends_with("[bot]") && !client.can_write(home, login)) {
    exam.add("reviewer", Health::failed, fmt::format("{} has no write access, so its approvals do not count", login),
             "Invite it in Settings > Collaborators.");
  } else {
    exam.add("reviewer", Health::ok, fmt::format("{} approves and requests changes", login));
  }
}

void examine_merging(Examination& exam, const RepoName& repo) {
  auto& client = exam.session.github();
  const auto settings = github::repo_settings(client, repo);
  if (settings.archived) exam.add("settings", Health::failed, fmt::format("{} is archived", repo), "Unarchive it.");
  if (settings.forbidden_merges.contains(exam.config.merge.method)) {
    exam.add("settings", Health::failed, fmt::format("{} forbids {} merges", repo, name_of(exam.config.merge.method)),
             fmt::format("Allow them in Settings > General, or set method under [merge] in {}.", config_path));
  }
  if (!settings.has_issues) {
    exam.add("settings", Health::warning,
             fmt::format("{} has issues turned off; tasks and the summary need them", repo),
             "Turn them on in Settings > General.");
  }

  const auto branch = exam.session.default_branch(repo);
  const auto rules = github::branch_rules(client, repo, branch);
  if (rules.requires_our_status()) {
    exam.add("branch rules", Health::ok, fmt::format("{} of {} requires the countersign status", branch, repo));
  } else {
    exam.add("branch rules", Health::warning,
             fmt::format("People can merge into {} of {} without a review", branch, repo),
             "Require the status check countersign in Settings > Rules.");
  }
  if (rules.required_approvals > 0 && client.reviewer() == nullptr &&
      !has_actions_secret(exam, "COUNTERSIGN_REVIEWER_TOKEN")) {
    exam.add("branch rules", Health::warning,
             fmt::format("{} of {} needs an approval, so merges wait for a person", branch, repo),
             "To have countersign approve, add a second account's token: gh secret set COUNTERSIGN_REVIEWER_TOKEN");
  }
}

std::vector<github::NewLabel> wanted_labels(const Config& config) {
  std::vector<github::NewLabel> labels{
      {std::string(merge_label), "0e8a16", "Merge once countersign approves and CI is green"},
      {"agent", "5319e7", "The agent with the higher score implements this issue"},
      {"dual-review", "5319e7", "Both agents implement this issue, and the better change wins"},
      {std::string(order_label), "1d76db", "An order in plain words, to be turned into a task"}};
  for (const auto& agent : config.agents) {
    if (agent.runtime)
      labels.push_back({"agent:" + agent.name.str(), "5319e7", agent.name.str() + " implements this issue"});
  }
  return labels;
}

void examine_labels(Examination& exam, const RepoName& repo) {
  const auto present = github::label_names(exam.session.github(), repo);
  std::vector<std::string> missing;
  for (const auto& label : wanted_labels(exam.config)) {
    if (present.contains(label.name) || present.contains(text::replace_all(label.name, "agent:", "agent-"))) continue;
    if (exam.fix) github::create_label(exam.session.github(), repo, label);
    missing.push_back(label.name);
  }
  if (missing.empty()) {
    exam.add("labels", Health::ok, fmt::format("{} has them all", repo));
  } else if (exam.fix) {
    exam.add("labels", Health::fixed, fmt::format("Created {} in {}", text::join(missing, ", "), repo));
  } else {
    exam.add("labels", Health::warning, fmt::format("{} lacks {}", repo, text::join(missing, ", ")),
             "Run: countersign doctor --fix");
  }
}

void examine_served(Examination& exam, const RepoName& repo) {
  const auto& home = exam.session.home();
  if (repo != home) {
    examine_permissions(exam, repo);
    if (!github::has_file(exam.session.github(), repo, dispatcher_path)) {
      exam.add("hub", Health::failed, fmt::format("{} has no dispatcher, so it is looked at only once a day", repo),
               fmt::format("In its clone, run and push: countersign init --product {}", home));
    }
  }
  examine_merging(exam, repo);
  examine_labels(exam, repo);
}

void examine_hub_of_product(Examination& exam) {
  Session hub(exam.hub, true);
  hub.require_served(exam.session.home());
  exam.add("hub", Health::ok, fmt::format("{} serves this repository. Run doctor there for the rest", *exam.hub));
}

}  // namespace

void examine_github(Examination& exam) {
  const std::string access = "Give the token access to that repository.";
  if (!exam.attempt("token", "Run: GITHUB_TOKEN=$(gh auth token) countersign doctor", [&] { examine_token(exam); }))
    return;
  auto& session = exam.session;
  if (!exam.hub) {
    exam.attempt("config", "Correct that line on the default branch.", [&] { exam.config = session.config(); });
  }
  exam.attempt("permissions", access, [&] { examine_permissions(exam, session.home()); });
  exam.attempt("secrets", access, [&] { examine_tier(exam); });
  exam.attempt("actions", access, [&] { examine_actions(exam); });
  if (exam.hub) {
    exam.attempt("hub", "List this repository in the hub's configuration, with a token that can read it.",
                 [&] { examine_hub_of_product(exam); });
    return;
  }

  exam.attempt("reviewer", "Replace COUNTERSIGN_REVIEWER_TOKEN.", [&] { examine_reviewer(exam); });
  const auto& listed = exam.config.github.hub_repos;
  session.github().expect_repos(listed);
  for (const auto& repo : listed.empty() ? std::vector{session.home()} : listed) {
    exam.attempt("repository", access, [&] { examine_served(exam, repo); });
  }
  exam.attempt("state", "Restore it as the message says; it is never reset for you.", [&] {
    const auto state = session.store().read();
    exam.add("state", Health::ok,
             fmt::format("Readable, with records of {}", text::count(state.agents.size(), "agent")));
    for (const auto& agent : state.agents) {
      if (!agent.second.breaker.stopped) continue;
      exam.add("state", Health::warning, fmt::format("{} is stopped, after the same error too often", agent.first),
               fmt::format("Remove the cause, then run: countersign reset --agent {}", agent.first));
    }
  });
}

}  // namespace cs::steps
