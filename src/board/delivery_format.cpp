#include "board/delivery_format.hpp"

#include "board/fields.hpp"

namespace cs::board {
namespace {

constexpr int delivery_format_version = 1;

json::Value dispatch_json(const tickets::Dispatch& dispatch) {
  return json::object({{"attempt", dispatch.attempt},
                       {"duty", dispatch.duty},
                       {"agent", dispatch.agent},
                       {"at", dispatch.at},
                       {"process", dispatch.process},
                       {"stop_evidence", dispatch.stop_evidence}});
}

json::Value qa_json(const tickets::QaReport& report) {
  return json::object({{"verdict", report.verdict},
                       {"head", report.revision.head},
                       {"contract", report.revision.contract},
                       {"reviewer", report.reviewer},
                       {"summary", report.summary},
                       {"defects", report.defects}});
}

json::Value submission_json(const tickets::Submission& pull) {
  return json::object({{"number", pull.number},
                       {"url", pull.url},
                       {"head", pull.head},
                       {"review", pull.review},
                       {"ci", pull.ci},
                       {"open", pull.open},
                       {"merge_commit", pull.merge_commit},
                       {"seen_at", pull.seen_at}});
}

}  // namespace

json::Value to_json(const tickets::Delivery& delivery) {
  return json::object({{"version", delivery_format_version},
                       {"ticket", delivery.ticket},
                       {"state", delivery.stage},
                       {"owner", delivery.owner},
                       {"branch", delivery.branch},
                       {"dispatch", delivery.dispatch ? dispatch_json(*delivery.dispatch) : json::Value()},
                       {"developers", delivery.developers},
                       {"head", delivery.revision ? json::Value(delivery.revision->head) : json::Value()},
                       {"contract", delivery.revision ? json::Value(delivery.revision->contract) : json::Value()},
                       {"qa", delivery.qa ? qa_json(*delivery.qa) : json::Value()},
                       {"pull", delivery.pull ? submission_json(*delivery.pull) : json::Value()},
                       {"spent_pulls", delivery.spent_pulls},
                       {"repair", delivery.repair},
                       {"rounds", delivery.rounds},
                       {"acceptance", delivery.acceptance},
                       {"closure", delivery.closure}});
}

tickets::Delivery parse_delivery(std::string_view content, const std::string& name) {
  const json::Document record(content, name, ErrorKind::invalid);
  if (record["version"].integer() != delivery_format_version) {
    fail(ErrorKind::invalid, "{} was written by a newer countersign. Upgrade this one.", name);
  }
  tickets::Delivery delivery{.ticket = record["ticket"].str(),
                             .stage = record["state"].as<tickets::Stage>(),
                             .owner = record["owner"].str(),
                             .branch = record["branch"].str(),
                             .developers = record["developers"].strings_or_none(),
                             .repair = record["repair"].str(),
                             .rounds = record["rounds"].small_integer(),
                             .acceptance = record["acceptance"].str(),
                             .closure = record["closure"].str()};
  if (const auto dispatch = record["dispatch"]; dispatch.present()) {
    delivery.dispatch = {dispatch["attempt"].str(), dispatch["duty"].as<tickets::Duty>(),
                         dispatch["agent"].str(),   dispatch["at"].time(),
                         dispatch["process"].str(), dispatch["stop_evidence"].str()};
  }
  if (record["head"].present()) delivery.revision = {record["head"].sha(), record["contract"].str()};
  if (const auto qa = record["qa"]; qa.present()) delivery.qa = read_qa_report(qa);
  if (const auto pull = record["pull"]; pull.present()) {
    delivery.pull = {pull["number"].small_integer(),
                     pull["url"].str(),
                     pull["head"].sha(),
                     pull["review"].as<tickets::ReviewFact>(),
                     pull["ci"].as<tickets::CiFact>(),
                     pull["open"].boolean(),
                     pull["merge_commit"].present() ? std::optional(pull["merge_commit"].sha()) : std::nullopt,
                     pull["seen_at"].time()};
  }
  for (const auto& number : record["spent_pulls"].items()) delivery.spent_pulls.push_back(number.small_integer());
  return delivery;
}

tickets::QaReport read_qa_report(const json::View& report) {
  const Fields fields(report);
  if (!fields["defects"].is_array()) fields["defects"].fail_expected("a list");
  tickets::QaReport result{.verdict = fields["verdict"].as<tickets::QaVerdict>(),
                           .revision = {fields["head"].sha(), fields.required("contract")},
                           .reviewer = fields.required("reviewer"),
                           .summary = fields.required("summary"),
                           .defects = fields.texts("defects")};
  if (result.verdict == tickets::QaVerdict::pass && !result.defects.empty()) {
    fields["defects"].fail_expected("empty when the verdict is PASS");
  }
  return result;
}

}  // namespace cs::board
