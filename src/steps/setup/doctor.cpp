#include "steps/setup/doctor.hpp"

#include <algorithm>

#include "agents/access.hpp"
#include "agents/checkup.hpp"
#include "agents/reach.hpp"
#include "codec/config.hpp"
#include "core/text.hpp"
#include "github/origin.hpp"
#include "steps/setup/examination.hpp"
#include "steps/setup/install.hpp"
#include "sys/env.hpp"
#include "sys/git/repository.hpp"

namespace cs::steps {
namespace {

// With --repo, the files at hand may be another repository's.
bool is_clone_of_home(const git::Repository& checkout, Session& session) {
  const auto origin = checkout.remote_url("origin");
  const auto& home = session.known_home();
  return !origin || !home || github::repo_path_in(*origin) == home->str();
}

void examine_local_config(Examination& exam, const sys::Path& root) {
  const auto file = plan_config(root);
  exam.config = parse_config(file.present);
  exam.add("config", Health::ok,
           file.fate == FileFate::create ? "There is no file, so the defaults apply" : file.path + " is valid");
}

void examine_workflow(Examination& exam, const sys::Path& root, const PlannedFile& file) {
  if (file.fate == FileFate::foreign) {
    exam.add("workflows", Health::failed, file.path + " is not ours, and countersign needs that name",
             "Rename or delete it, then run: countersign init");
  } else if (file.fate == FileFate::outdated) {
    exam.add("workflows", Health::warning, file.path + " has your edits, and has drifted from what init writes now",
             "See the difference with: countersign init --dry-run");
  } else if (file.is_written() && exam.fix) {
    write_planned(root, {file});
    exam.add("workflows", Health::fixed, "Wrote " + file.path);
  } else if (file.fate == FileFate::create) {
    exam.add("workflows", Health::failed, file.path + " is missing", "Run: countersign doctor --fix");
  } else if (file.fate == FileFate::update) {
    exam.add("workflows", Health::warning, file.path + " has drifted: the template or your CI's names have changed",
             "Run: countersign doctor --fix");
  }
}

bool is_on_default_branch(const git::Repository& checkout, const sys::Path& root, const std::string& path) {
  const auto branch = checkout.default_branch_ref();
  const auto tip = branch ? checkout.resolve(*branch) : std::nullopt;
  const auto plain = [](const std::optional<std::string>& content) {
    return text::replace_all(content.value_or(""), "\r\n", "\n");
  };
  return plain(tip ? checkout.read_file(*tip, path) : std::nullopt) == plain(sys::read_file_if_exists(root / path));
}

void examine_workflows(Examination& exam, const sys::Path& root) {
  if (!is_installed(root)) {
    return exam.add("workflows", Health::failed, "None of countersign's workflows is here", "Run: countersign init");
  }
  const auto plan = plan_install(root, {});
  exam.hub = plan.hub;
  const auto checkout = git::Repository::open(root);
  const auto before = exam.result.diagnoses.size();
  std::vector<std::string> unpushed;
  for (const auto& file : plan.files) {
    if (file.path != config_path) examine_workflow(exam, root, file);
    if (!is_on_default_branch(checkout, root, file.path)) unpushed.push_back(file.path);
  }
  if (!unpushed.empty()) {
    exam.add("workflows", Health::warning, "The default branch lacks your version of " + text::join(unpushed, ", "),
             "Commit and push them, since only the default branch counts.");
  }
  if (exam.result.diagnoses.size() == before) exam.add("workflows", Health::ok, "Up to date, for " + plan.action);
  if (plan.ci_workflows.empty() && plan.serves.empty()) {
    exam.add("ci", Health::warning, "No workflow runs on pull requests, and nothing merges without green CI",
             "Add one and run init again. CI outside Actions needs nothing.");
  }
}

// The secrets by which the workflows can reach an agent.
std::vector<std::string> agent_secret_names(const AgentConfig& agent) {
  std::vector<std::string> names;
  if (agent.provider) names.push_back(agents::key_variable(agent, *agent.provider));
  if (agent.runtime == Runtime::claude) {
    names.insert(names.end(), {agents::key_variable(agent, Provider::anthropic), "CLAUDE_CODE_OAUTH_TOKEN"});
  } else if (agent.runtime == Runtime::codex) {
    names.insert(names.end(), {agents::key_variable(agent, Provider::openai), "CODEX_AUTH_JSON"});
  }
  return names.empty() ? std::vector<std::string>{""} : names;
}

void examine_model_secrets(Examination& exam) {
  if (!exam.secrets) return;
  std::vector<std::string> ready;
  std::vector<std::string> commands;
  for (const auto& agent : exam.config.agents) {
    const auto names = agent_secret_names(agent);
    if (std::ranges::any_of(names, [&](const auto& name) { return name.empty() || exam.secrets->contains(name); })) {
      ready.push_back(agent.name.str());
    } else {
      commands.push_back("gh secret set " + names.front());
    }
  }
  const auto remedy = commands.empty() ? "Configure a second agent." : "Run: " + text::join(commands, "; ");
  if (ready.size() > 1) {
    exam.add("model keys", Health::ok, "The workflows have keys for " + text::join(ready, ", "));
  } else if (ready.empty()) {
    exam.add("model keys", Health::failed, "The workflows have no model key", remedy);
  } else {
    exam.add("model keys", Health::warning,
             fmt::format("The workflows can reach only {}, so nobody reviews what it writes", ready.front()), remedy);
  }
}

// True where this machine can ask the agent.
bool examine_agent(Examination& exam, const AgentConfig& agent) {
  const auto check = "agent " + agent.name.str();
  const auto reach = agents::reach(agent);
  if (reach.by == agents::Transport::http) {
    if (const auto problem = agents::key_problem(agent)) {
      exam.add(check, Health::failed, *problem, "Set a working key, here and as the repository's secret.");
    } else {
      exam.add(check, Health::ok, "Its key is accepted; the model is " + agents::model_of(agent));
    }
  } else if (!reach.by) {
    exam.add(check, Health::skipped, "Not set up on this machine. To use it here: " + reach.missing);
  }
  if (!agent.runtime || !reach.by || sys::in_actions()) return reach.by.has_value();
  if (const auto cli = agents::reach_developer(agent); !cli.by) {
    exam.add(check, Health::skipped, "No CLI here; Actions installs its own. To write on this machine: " + cli.missing);
  } else if (const auto problem = agents::sandbox_problem(agent)) {
    exam.add(check, Health::warning, "Its CLI's sandbox does not start on this machine", *problem);
  } else {
    exam.add(check, Health::ok, "Its CLI is ready to run");
  }
  return true;
}

}  // namespace

Checkup doctor(Session& session, bool fix) {
  Examination exam{session, fix && !session.dry_run()};
  const auto checkout = git::Repository::find(".");
  const auto root = checkout && is_clone_of_home(*checkout, session) ? checkout->work_dir() : std::nullopt;
  if (!root) {
    exam.add("workflows", Health::skipped, "Run doctor in a clone of the repository to check its files");
  } else if (exam.attempt("config", "Correct that line.", [&] { examine_local_config(exam, *root); })) {
    exam.attempt("workflows", "Run: countersign init", [&] { examine_workflows(exam, *root); });
  }
  examine_github(exam);
  if (exam.hub) return exam.result;

  examine_model_secrets(exam);
  bool any_here = false;
  for (const auto& agent : exam.config.agents) any_here = examine_agent(exam, agent) || any_here;
  if (!any_here && !exam.secrets) {
    // Outside Actions, the workflows may have keys that this token is not shown.
    exam.add("model keys", sys::in_actions() ? Health::failed : Health::warning, "No agent can be reached from here",
             "Set ANTHROPIC_API_KEY and OPENAI_API_KEY.");
  }
  return exam.result;
}

}  // namespace cs::steps
