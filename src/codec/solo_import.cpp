#include "codec/solo_import.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "core/text.hpp"

namespace cs {
namespace {

using TomlKeys = std::map<std::string, std::string>;

void require_at_most_1000(std::size_t count, std::string_view file, std::string_view things) {
  if (count > 1000) fail(ErrorKind::invalid, "{} gives over 1,000 {}. Remove those that you do not use.", file, things);
}

// TOML reads JSON's strings.
std::string toml_string(std::string_view words) { return json::Value(words).dump(); }

std::string toml_lines(const TomlKeys& keys) {
  std::string lines;
  for (const auto& key : keys) lines += fmt::format("{} = {}\n", key.first, key.second);
  return lines;
}

class SoloConverter {
 public:
  SoloConverter(const Config& config, const std::string& owner) : config_(config), owner_(owner) {}

  SoloImport result;

  void read_repos(const json::View& manifest) {
    for (const auto& entry : manifest["repos"].items()) {
      if (entry["type"].str_or() == "orchestrator") continue;
      const auto repo = find_repo(entry.is_text() ? entry.str() : entry["repoSlug"].str_or(entry["repoName"].str_or()));
      if (repo.empty()) {
        leave("managed-repos.json", fmt::format("the entry '{}' has no owner", entry["repoName"].str_or()));
      } else if (std::ranges::count(result.repos, repo) == 0) {
        result.repos.push_back(repo);
        require_at_most_1000(result.repos.size(), "managed-repos.json", "repositories");
      }
    }
  }

  void read_policy(const json::View& policy) {
    for (const auto& member : policy.members()) {
      if (!text::is_one_of(member.first, {"$schema", "version", "defaults", "label_rules", "repo_overrides"})) {
        leave_key("", member.first);
      }
    }
    auto defaults = read_choices(policy["defaults"], "defaults.");
    const auto tier = defaults.extract("tier");
    if (auto agent = defaults.extract("agent")) defaults.try_emplace("default_agent", agent.mapped());
    result.work_section = "[work]\n" + toml_lines(defaults);

    const auto rules = read_label_rules(policy["label_rules"]);
    // There an override is laid over the label rule; here the first rule that matches decides alone.
    if (policy["repo_overrides"].present()) {
      for (const auto& member : policy["repo_overrides"].members()) add_override(member.first, member.second, rules);
    }
    for (const auto& rule : rules) add_rule(rule);
    if (tier) add_rule({{"tier", tier.mapped()}});
  }

  void read_scores(const json::View& scores) {
    std::map<std::string, int> seen;
    std::map<std::string, int> other_kinds;
    for (const auto& entry : scores["history"].items_or_none()) {
      const auto type = entry["type"].str_or("untyped");
      if (type != "ci_pass" && type != "ci_fail") {
        ++other_kinds[type];
        continue;
      }
      const auto repo = entry["repo"].str_or();
      const auto id = fmt::format("import:{}:{}:{}", entry["ts"].text(), repo, type);
      result.builds.push_back({.id = fmt::format("{}:{}", id, ++seen[id + entry["agent"].str()]),
                               .agent = parse_agent(entry["agent"].text()),
                               .repo = find_repo(repo),
                               .passed = type == "ci_pass",
                               .at = entry["ts"].time(),
                               .imported = true});
    }
    std::ranges::stable_sort(result.builds, [](const BuildFact& a, const BuildFact& b) { return *a.at < *b.at; });
    for (const auto& kind : other_kinds) {
      leave("agent-scores.json", fmt::format("{} of type {}, since they name no pull request to score",
                                             text::count(kind.second, "event"), kind.first));
    }
    if (scores["agents"].present()) {
      leave("agent-scores.json", "the totals under agents and by_repo, which include a new install's made-up tasks");
    }
  }

 private:
  void leave(std::string_view file, std::string_view what) {
    const auto line = fmt::format("{}: {}", file, text::clip(text::one_line(what), 300));
    if (named_.insert(line).second) result.left_out.push_back(line);
  }

  void leave_key(std::string_view where, std::string_view key) {
    const char* why = key == "auto_merge_after_hours"
                          ? "time never stands in for a review; use the label auto-merge-when-ready"
                      : key == "score_thresholds" ? "the higher scorer leads, with no thresholds"
                      : key == "reviewer"         ? "the agents in review.reviewers review every change"
                                                  : "countersign has no such setting";
    leave("routing-policy.json", fmt::format("{}{} ({})", where, key, why));
  }

  // Its files mostly name a repository without the owner.
  RepoName find_repo(std::string_view name) const {
    const auto lowered = text::lower(text::trim(name));
    if (lowered.empty() || text::contains(lowered, "{{")) return {};
    if (text::contains(lowered, "/")) return parse_repo(lowered);
    for (const auto& repo : result.repos) {
      if (repo_short_name(repo) == lowered) return repo;
    }
    return owner_.empty() ? RepoName() : parse_repo(owner_ + "/" + lowered);
  }

  void read_agent(TomlKeys& keys, const std::string& key, const json::View& value, std::string_view where) {
    const AgentName name(text::lower(text::trim(value.text())));
    const auto* agent = config_.find_agent(name);
    if (agent != nullptr && agent->runtime) {
      keys[key] = toml_string(name.str());
    } else if (name.str() != "score-based") {
      leave("routing-policy.json", fmt::format("the agent '{}' in {} (add [agents.{}] first)", name, where, name));
    }
  }

  static int bounded(const json::View& value, int most) {
    if (value.integer() < 0 || value.integer() > most) value.fail_expected(fmt::format("a number from 0 to {}", most));
    return value.small_integer();
  }

  TomlKeys read_choices(const json::View& choices, std::string_view where) {
    TomlKeys keys;
    if (!choices.present()) return keys;
    const bool are_defaults = where == "defaults.";
    for (const auto& member : choices.members()) {
      const auto key = member.first;
      const auto& value = member.second;
      const auto place = fmt::format("{}{}", where, key);
      if (!value.present() || key == "match" || key == "assign") continue;
      if (key == "mode") {
        auto mode = text::lower(text::trim(value.text()));
        if (mode == "single" || mode == "dual") mode += "-agent";
        keys["mode"] = toml_string(name_of(parse_name<WorkMode>(mode, "routing-policy.json: " + place)));
      } else if (key == "implementer" || (key == "lead" && !choices["implementer"].present())) {
        read_agent(keys, "agent", value, place);
      } else if (key == "max_rounds") {
        keys["max_rounds"] = std::to_string(bounded(value, 20));
      } else if (key == "telegram_tier") {
        keys["tier"] = toml_string(name_of(value.as<NoticeTier>()));
      } else if (key == "fallback_implementer" && are_defaults) {
        read_agent(keys, "default_agent", value, place);
      } else if (key == "minimum_sample" && are_defaults) {
        keys["minimum_sample"] = std::to_string(bounded(value, 100));
      } else if (key != "lead") {
        leave_key(where, key);
      }
    }
    return keys;
  }

  // There a rule matches any one of its labels, and here all of them, so each label gets its own.
  std::vector<TomlKeys> read_label_rules(const json::View& rules) {
    std::vector<TomlKeys> converted;
    for (const auto& rule : rules.items_or_none()) {
      auto keys = read_choices(rule["assign"], "label_rules[].assign.");
      keys.merge(read_choices(rule, "label_rules[]."));
      for (const auto& label : rule["match"]["labels"].strings_or_none()) {
        keys["labels"] = "[" + toml_string(text::trim(label)) + "]";
        converted.push_back(keys);
        require_at_most_1000(converted.size(), "routing-policy.json", "rules");
      }
    }
    return converted;
  }

  void add_override(std::string_view name, const json::View& choices, const std::vector<TomlKeys>& rules) {
    const auto repo = find_repo(name);
    if (repo.empty())
      return leave("routing-policy.json", fmt::format("repo_overrides.{} (its owner is not known)", name));
    auto overriding = read_choices(choices, fmt::format("repo_overrides.{}.", name));
    if (overriding.empty()) return;
    overriding["repos"] = "[" + toml_string(repo.str()) + "]";
    for (auto rule : rules) {
      for (const auto& key : overriding) rule[key.first] = key.second;
      add_rule(rule);
    }
    add_rule(overriding);
  }

  void add_rule(TomlKeys rule) {
    TomlKeys conditions;
    for (const char* key : {"labels", "repos"}) conditions.insert(rule.extract(key));
    result.work_section += "\n[[work.rules]]\n" + toml_lines(conditions) + toml_lines(rule);
    require_at_most_1000(++result.rules, "routing-policy.json", "rules");
  }

  const Config& config_;
  const std::string& owner_;
  std::set<std::string> named_;  // the lines of `result.left_out`
};

}  // namespace

SoloImport convert_solo_install(const SoloInstall& install, const Config& config, const std::string& owner) {
  SoloConverter converter(config, owner);
  if (install.repos) converter.read_repos(install.repos->root());
  if (install.policy) converter.read_policy(install.policy->root());
  if (install.scores) converter.read_scores(install.scores->root());
  return std::move(converter.result);
}

std::string hub_section(const std::vector<RepoName>& repos) {
  std::string section = "[hub]\nrepos = [\n";
  for (const auto& repo : repos) section += fmt::format("  \"{}\",\n", repo);
  return section + "]\n";
}

}  // namespace cs
