#include "codec/sarif.hpp"

#include "core/embedded.hpp"
#include "core/text.hpp"
#include "core/url_path.hpp"

namespace cs {
namespace {

// In a SARIF message, [text](target) is a link.
json::Value sarif_message(std::string_view words) {
  const std::string escaped = text::replace_all(words, "\\", "\\\\");
  return json::object({{"text", text::replace_all(text::replace_all(escaped, "[", "\\["), "]", "\\]")}});
}

json::Value sarif_result(const Finding& finding) {
  constexpr std::array<std::string_view, 3> levels = {"error", "warning", "note"};
  auto place = json::object({{"artifactLocation", json::object({{"uri", path_in_url(finding.path)}})}});
  if (finding.line > 0) {
    place.set("region", json::object({{"startLine", finding.line}, {"endLine", finding.end_line}}));
  }
  return json::object({{"ruleId", finding.severity},
                       {"level", levels.at(static_cast<std::size_t>(finding.severity))},
                       {"message", sarif_message(fmt::format("{}\n\n{}", finding.title, finding.body))},
                       {"locations", json::array({json::object({{"physicalLocation", std::move(place)}})})},
                       {"partialFingerprints", json::object({{"countersign/v1", finding.id}})},
                       {"properties", json::object({{"status", finding.status}, {"raisedBy", finding.raised_by}})}});
}

}  // namespace

json::Value to_sarif(const Review& review) {
  json::Value results = json::array();
  for (const Finding& finding : review.findings) {
    if (is_open(finding)) results.push(sarif_result(finding));
  }
  const auto rule = [](std::string_view severity) { return json::object({{"id", severity}}); };
  const auto notification = [](const std::string& note) { return json::object({{"message", sarif_message(note)}}); };
  auto driver = json::object(
      {{"name", "countersign"}, {"version", version()}, {"rules", json::array_of(names(Severity{}), rule)}});
  auto invocation = json::object({{"executionSuccessful", review.verdict != Verdict::incomplete},
                                  {"toolExecutionNotifications", json::array_of(review.notes, notification)}});
  auto run = json::object({{"tool", json::object({{"driver", std::move(driver)}})},
                           {"invocations", json::array({std::move(invocation)})},
                           {"results", std::move(results)},
                           {"properties", json::object({{"verdict", review.verdict}, {"head", review.head}})}});
  return json::object({{"version", "2.1.0"}, {"runs", json::array({std::move(run)})}});
}

}  // namespace cs
