#include "cli/command.hpp"
#include "core/breaker.hpp"
#include "core/scores.hpp"
#include "core/text.hpp"
#include "steps/announce.hpp"
#include "steps/scoring.hpp"
#include "sys/clock.hpp"

namespace cs::cli {
namespace {

// Also as Actions spells them, so that `--build ${{ job.status }}` works. Nothing: it does not count.
std::optional<bool> typed_build_result(const std::string& typed) {
  const auto word = text::lower(text::trim(typed));
  if (word == "pass" || word == "passed" || word == "success") return true;
  if (word == "fail" || word == "failed" || word == "failure") return false;
  if (word == "cancelled" || word == "skipped") return std::nullopt;
  fail(ErrorKind::invalid, "--build takes pass or fail, but got \"{}\"", typed);
}

Exit run_record(const Arguments& arguments) {
  const auto agent = parse_agent(arguments.required("agent"));
  const auto passed = typed_build_result(arguments.required("build"));
  const std::string id(text::trim(arguments.required("id")));

  steps::Session session(arguments.repo(), arguments.dry_run());
  const auto& config = session.config();
  config.agent(agent);  // a misspelt name would start a score of its own
  const auto now = sys::now();
  BuildEffect effect;
  if (passed) {
    const BuildFact build{id, agent, session.known_home().value_or(RepoName()), *passed,
                          arguments.text("error").value_or("")};
    session.store().update(
        fmt::format("Record a {} build by {}", *passed ? "passing" : "failed", agent),
        [&](State& state) { effect = steps::record_and_announce_build(state, build, config, now); },
        steps::state_pages(config, now));
  }

  const auto state = session.store().read();
  const auto score = score_of(state, agent);
  const auto breaker = breaker_state(state, agent, now);
  const auto* outcome = !passed               ? "Not counted, as it neither passed nor failed"
                        : !effect.counted     ? "Already recorded"
                        : arguments.dry_run() ? "Would record"
                                              : "Recorded";
  arguments.print(fmt::format("{}. {} scores {:.1f} over {}; its breaker is {}.\n{}", outcome, agent, score.value,
                              text::count(score.builds, "build"), name_of(breaker),
                              why_not_writing(state, agent, now).value_or("")),
                  json::object({{"agent", agent},
                                {"counted", effect.counted},
                                {"score", score.value},
                                {"builds", score.builds},
                                {"breaker", breaker}}));
  steps::announce(session);
  return Exit::done;
}

}  // namespace

void add_record(CommandTable& table) {
  table.push_back(
      {.name = "record",
       .summary = "Report an agent's build from any CI",
       .options = {{"agent", "NAME", "The agent that wrote the commit (required)"},
                   {"build", "RESULT", "pass or fail (required)"},
                   {"id", "ID", "The commit's SHA, or any id; a repeat counts once (required)"},
                   {"error", "TEXT", "What failed; the same error again and again stops the agent"},
                   repo_option()},
       .writes = true,
       .example = "countersign record --agent claude --build fail --id \"$SHA\" --error \"$(tail -n 50 build.log)\"",
       .run = run_record});
}

}  // namespace cs::cli
