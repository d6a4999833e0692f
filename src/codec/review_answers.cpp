#include "codec/review_answers.hpp"

#include <algorithm>

#include "core/text.hpp"

namespace cs {
namespace {

std::string answer_text(const json::View& value, std::size_t max_bytes) {
  return text::clip(text::trim(value.str_or()), max_bytes);
}

ReportedFinding reported_finding(const json::View& item) {
  Finding finding{.path = text::clip(item["path"].text(), 4096),
                  .line = static_cast<int>(std::clamp<std::int64_t>(item["line"].integer_or(0), 0, 100'000'000)),
                  .severity = item["severity"].as<Severity>(),
                  .title = text::clip(text::one_line(text::trim(item["title"].text())), 200),
                  .body = answer_text(item["body"], 3000),
                  .severe = item["severe"].boolean_or(false),
                  .reverses = answer_text(item["reverses"], 40)};
  if (finding.title.empty()) item["title"].fail_expected("a title that names the defect");
  // A clipped suggestion would be wrong code, and an empty one is how models say "none".
  const std::string suggestion = item["suggestion"].str_or();
  if (!text::trim(suggestion).empty() && suggestion.size() <= 4000) finding.suggestion = suggestion;
  return {std::move(finding), item["quote"].str_or().substr(0, 4000)};
}

std::vector<Statement> statements_from_json(const json::View& list, std::string_view key, std::size_t asked,
                                            std::initializer_list<Stance> allowed, std::string_view expected) {
  std::vector<Statement> statements;
  for (const json::View& item : list.items()) {
    const int number = item["number"].small_integer();
    const bool repeated = std::any_of(statements.begin(), statements.end(),
                                      [&](const Statement& earlier) { return earlier.number == number; });
    if (number < 1 || static_cast<std::size_t>(number) > asked || repeated) {
      item["number"].fail_expected(fmt::format("a number from 1 to {}, each at most once", asked));
    }
    const auto stance = from_name<Stance>(item[key].text());
    if (std::find(allowed.begin(), allowed.end(), stance) == allowed.end()) item[key].fail_expected(expected);
    statements.push_back({number, stance.value_or(Stance::confirm), answer_text(item["argument"], 2000)});
  }
  return statements;
}

}  // namespace

Reading reading_from_json(const json::View& answer) {
  Reading reading;
  const auto findings = answer["findings"].items();
  if (findings.size() > most_findings_per_answer) {
    answer["findings"].fail_expected(fmt::format("at most {} findings, the gravest first", most_findings_per_answer));
  }
  for (const json::View& item : findings) reading.findings.push_back(reported_finding(item));
  for (const json::View& item : answer["earlier"].items_or_none()) {
    reading.rechecks.push_back(
        {answer_text(item["id"], 40), item["fixed"].boolean(), answer_text(item["reason"], 1000)});
  }
  return reading;
}

std::vector<Statement> rulings_from_json(const json::View& answer, std::size_t asked) {
  return statements_from_json(answer["rulings"], "ruling", asked, {Stance::confirm, Stance::reject},
                              "confirm or reject");
}

std::vector<Statement> replies_from_json(const json::View& answer, std::size_t asked) {
  return statements_from_json(answer["replies"], "decision", asked, {Stance::keep, Stance::downgrade, Stance::withdraw},
                              "keep, downgrade or withdraw");
}

}  // namespace cs
