#include <algorithm>
#include <span>

#include "codec/review_answers.hpp"
#include "core/text.hpp"
#include "steps/review/rounds.hpp"

namespace cs::steps {
namespace {

constexpr std::size_t findings_per_debate_question = 8;
constexpr std::size_t lines_around_debated_code = 25;

using Docket = std::span<review::Candidate* const>;

void hear_docket(const ReviewWork& work, Panel& panel, std::size_t reviewer, review::Round round, Docket docket,
                 Panel::Try attempt) {
  std::vector<std::string_view> paths;
  std::string entries;
  for (const review::Candidate* candidate : docket) {
    const Finding& finding = candidate->finding;
    paths.push_back(finding.path);
    entries += review::debate_entry(paths.size(), *candidate, work.code.around(finding, lines_around_debated_code),
                                    review::find_file(work.survey.files, finding.path));
  }
  std::vector<Statement> statements;
  const auto parse = round == review::Round::rulings ? rulings_from_json : replies_from_json;
  const auto outcome =
      panel.ask(reviewer, round, review::path_guides_prompt(work.guides, paths) + "\n# The blockers\n" + entries,
                attempt, [&](const json::View& answer) { statements = parse(answer, docket.size()); });

  if (outcome == Panel::Outcome::ask_smaller && attempt == Panel::Try::first) {
    for (const Docket half : {docket.first(docket.size() / 2), docket.subspan(docket.size() / 2)}) {
      if (!half.empty()) hear_docket(work, panel, reviewer, round, half, Panel::Try::smaller);
    }
  }
  if (outcome != Panel::Outcome::answered) return;
  std::vector<std::string> stances;
  for (const Statement& statement : statements) {
    review::apply_statement(docket[statement.number - 1]->finding, work.reviewers[reviewer].agent.name, statement);
    stances.emplace_back(name_of(statement.stance));
  }
  panel.report(reviewer, fmt::format("round {}, on {}: {}", round == review::Round::rulings ? 2 : 3,
                                     text::count(docket.size(), "blocker"),
                                     stances.empty() ? "nothing to say" : text::join(stances, ", ")));
}

// Puts each candidate to the reviewer that `asked` names for it. False where it names none.
bool hold_round(const ReviewWork& work, Panel& panel, review::Round round, std::vector<review::Candidate>& candidates,
                const std::function<std::optional<AgentName>(const review::Candidate&)>& asked) {
  std::vector<std::vector<review::Candidate*>> dockets(work.reviewers.size());
  std::vector<std::size_t> questions;
  for (std::size_t i = 0; i < dockets.size(); ++i) {
    for (review::Candidate& candidate : candidates) {
      if (asked(candidate) == work.reviewers[i].agent.name) dockets[i].push_back(&candidate);
    }
    questions.push_back((dockets[i].size() + findings_per_debate_question - 1) / findings_per_debate_question);
  }
  if (std::all_of(questions.begin(), questions.end(), [](std::size_t count) { return count == 0; })) return false;
  panel.for_each(questions, [&](std::size_t reviewer, std::size_t index) {
    const Docket rest = Docket(dockets[reviewer]).subspan(index * findings_per_debate_question);
    hear_docket(work, panel, reviewer, round, rest.first(std::min(rest.size(), findings_per_debate_question)),
                Panel::Try::first);
  });
  return true;
}

}  // namespace

int run_debate(const ReviewWork& work, Panel& panel, std::vector<review::Candidate>& candidates) {
  std::vector<AgentName> reviewers;
  reviewers.reserve(work.reviewers.size());
  for (const Reviewer& reviewer : work.reviewers) reviewers.push_back(reviewer.agent.name);
  const auto examiner = [&](const review::Candidate& candidate) {
    return review::examiner_of(candidate, reviewers, work.request.authors);
  };
  if (!hold_round(work, panel, review::Round::rulings, candidates, examiner)) return 0;
  return !panel.any_failed() && hold_round(work, panel, review::Round::replies, candidates, review::defender_of) ? 2
                                                                                                                 : 1;
}

}  // namespace cs::steps
