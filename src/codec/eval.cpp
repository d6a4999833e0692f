#include "codec/eval.hpp"

#include <algorithm>

#include "codec/review.hpp"
#include "core/text.hpp"

namespace cs {
namespace {

// Every pair of findings on a pull request is compared.
constexpr std::size_t max_recorded_findings = 2000;
constexpr std::size_t max_recorded_tools = 100;

RecordedPull read_recorded_pull(const json::View& entry) {
  RecordedPull pull{.known_issues = entry["known_issues"].items().size()};
  const auto reviews = entry["reviews"].members();
  if (reviews.size() > max_recorded_tools) entry["reviews"].fail_expected("at most 100 tools");
  std::size_t count = 0;
  for (const auto& [tool, findings] : reviews) {
    auto& review = pull.reviews[std::string(tool)];
    for (const auto& finding : findings.items()) {
      if (++count > max_recorded_findings) entry["reviews"].fail_expected("at most 2,000 findings");
      review.push_back({.text = finding["text"].str()});
      for (const auto& match : finding["matches"].items()) {
        const auto index = static_cast<std::size_t>(match.integer());
        if (index >= pull.known_issues) match.fail_expected("an index into known_issues, counted from 0");
        review.back().matches.push_back(index);
      }
    }
  }
  return pull;
}

// A misspelt key would silently change the figures.
void allow_eval_keys(const json::View& object, const std::vector<std::string>& keys) {
  for (const auto& member : object.members()) {
    if (std::find(keys.begin(), keys.end(), member.first) != keys.end()) continue;
    fail(ErrorKind::invalid, "Unknown key \"{}\". The keys here are: {}.", text::clip(member.first, 80),
         text::join(keys, ", "));
  }
}

std::string trimmed_text(const json::View& value) {
  const auto trimmed = text::trim(value.text());
  if (trimmed.empty()) value.fail_expected("text that is not empty");
  return std::string(trimmed);
}

DefectPlace read_defect_place(const json::View& entry) {
  allow_eval_keys(entry, {"path", "line", "end_line"});
  DefectPlace place{.path = trimmed_text(entry["path"])};
  if (place.path.starts_with("./")) place.path.erase(0, 2);
  if (entry["line"].present()) place.line = entry["line"].small_integer();
  place.end_line = entry["end_line"].present() ? entry["end_line"].small_integer() : place.line;
  if (place.line < 0 || place.end_line < place.line) entry.fail_expected("a line from 1 on, and no end_line before it");
  return place;
}

EvalCase read_eval_case(const json::View& entry) {
  allow_eval_keys(entry, {"name", "repository", "base", "head", "title", "hide", "defects"});
  EvalCase item{.repository = std::string(text::trim(entry["repository"].str_or())),
                .base = trimmed_text(entry["base"]),
                .head = trimmed_text(entry["head"]),
                .title = entry["title"].str_or(),
                .hide = entry["hide"].strings_or_none()};
  item.name = text::one_line(entry["name"].str_or(item.head));
  for (const auto& defect : entry["defects"].items()) {
    allow_eval_keys(defect, {"text", "places"});
    auto& known = item.defects.emplace_back(KnownDefect{.text = trimmed_text(defect["text"])});
    for (const auto& place : defect["places"].items_or_none()) known.places.push_back(read_defect_place(place));
  }
  return item;
}

json::Value known_defect_json(const KnownDefect& defect) {
  auto places = json::array_of(defect.places, [](const DefectPlace& place) {
    return json::object({{"path", place.path}, {"line", place.line}, {"end_line", place.end_line}});
  });
  return json::object({{"text", defect.text}, {"places", std::move(places)}});
}

}  // namespace

std::vector<RecordedPull> parse_recorded_findings(std::string_view text, const std::string& name) {
  const json::Document document(text, name, ErrorKind::invalid);
  std::vector<RecordedPull> pulls;
  for (const auto& entry : document["pull_requests"].items()) pulls.push_back(read_recorded_pull(entry));
  return pulls;
}

std::vector<EvalCase> parse_eval_cases(std::string_view text, const std::string& name) {
  const json::Document document(text, name, ErrorKind::invalid);
  if (document["pull_requests"].present()) fail(ErrorKind::invalid, "{} holds recorded findings: use --replay", name);
  std::vector<EvalCase> cases;
  for (const auto& entry : document["cases"].items()) cases.push_back(read_eval_case(entry));
  if (cases.empty()) document["cases"].fail_expected("at least one case");
  return cases;
}

json::Value eval_cases_json(const std::vector<EvalCase>& cases) {
  auto list = json::array_of(cases, [](const EvalCase& item) {
    auto entry = json::object({{"name", item.name}, {"base", item.base}, {"head", item.head}, {"title", item.title}});
    if (!item.repository.empty()) entry.set("repository", item.repository);
    entry.set("hide", item.hide).set("defects", json::array_of(item.defects, known_defect_json));
    return entry;
  });
  return json::object({{"cases", std::move(list)}});
}

EvalRuns parse_eval_runs(std::string_view text, const std::string& name) {
  const json::Document document(text, name, ErrorKind::invalid);
  EvalRuns runs;
  for (const auto& [key, run] : document["runs"].members()) {
    runs[std::string(key)] = {review_from_json(run["review"]), run["seconds"].number()};
  }
  return runs;
}

json::Value eval_runs_json(const EvalRuns& runs) {
  auto saved = json::object();
  for (const auto& [key, run] : runs) {
    saved.set(key, json::object({{"seconds", run.seconds}, {"review", to_json(run.review)}}));
  }
  return json::object({{"runs", std::move(saved)}});
}

}  // namespace cs
