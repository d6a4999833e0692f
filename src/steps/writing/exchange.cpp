#include "steps/writing/exchange.hpp"

#include "codec/review.hpp"
#include "sys/crypto.hpp"
#include "sys/env.hpp"
#include "sys/git/checkout.hpp"

namespace cs::steps {
namespace {

json::Value encode_review_request(const ReviewRequest& request) {
  const auto issue = [](const LinkedIssue& linked) {
    return json::object({{"number", linked.number}, {"title", linked.title}, {"body", linked.body}});
  };
  const auto dismissal = [](const Dismissal& given) {
    return json::object({{"finding", given.finding}, {"by", given.by}, {"reason", given.reason}});
  };
  return json::object(
      {{"merge_base", request.merge_base},
       {"head", request.head},
       {"trusted", request.trusted},
       {"base_ref", request.base_ref},
       {"title", request.title},
       {"body", request.body},
       {"issues", json::array_of(request.issues, issue)},
       {"authors", request.authors},
       {"earlier", json::array_of(request.earlier, [](const Review& review) { return to_json(review); })},
       {"dismissals", json::array_of(request.dismissals, dismissal)},
       {"full", request.full}});
}

ReviewRequest decode_review_request(const json::View& view, const git::Repository& objects) {
  ReviewRequest request{.objects = objects,
                        .merge_base = view["merge_base"].sha(),
                        .head = view["head"].sha(),
                        .trusted = view["trusted"].sha(),
                        .base_ref = view["base_ref"].str(),
                        .title = view["title"].str(),
                        .body = view["body"].str(),
                        .full = view["full"].boolean()};
  for (const auto& issue : view["issues"].items()) {
    request.issues.push_back({issue["number"].small_integer(), issue["title"].str(), issue["body"].str()});
  }
  for (const auto& author : view["authors"].items()) request.authors.emplace_back(author.text());
  for (const auto& review : view["earlier"].items()) request.earlier.push_back(review_from_json(review));
  for (const auto& given : view["dismissals"].items()) {
    request.dismissals.push_back({given["finding"].str(), given["by"].str(), given["reason"].str()});
  }
  return request;
}

// Names and contents are bytes, which JSON cannot hold as they are.
json::Value encode_edit(const git::FileEdit& edit) {
  return json::object({{"path", sys::to_base64(edit.path)},
                       {"mode", fmt::format("{:o}", static_cast<unsigned>(edit.mode))},
                       {"content", edit.content ? json::Value(sys::to_base64(*edit.content)) : json::Value()}});
}

std::string decode_bytes(const json::View& view) {
  auto bytes = sys::from_base64(view.text());
  if (!bytes) view.fail_expected("base64");
  return std::move(*bytes);
}

git::FileMode decode_mode(const json::View& view) {
  using git::FileMode;
  for (const auto mode : {FileMode::regular, FileMode::executable, FileMode::link, FileMode::submodule}) {
    if (view.text() == fmt::format("{:o}", static_cast<unsigned>(mode))) return mode;
  }
  view.fail_expected("a git file mode");
}

std::vector<git::FileEdit> decode_edits(const json::View& view) {
  const auto items = view.items();
  if (items.size() > git::max_changed_files)
    view.fail_expected(fmt::format("at most {} files", git::max_changed_files));
  std::vector<git::FileEdit> edits;
  std::size_t bytes = 0;
  for (const auto& item : items) {
    auto& edit = edits.emplace_back(git::FileEdit{decode_bytes(item["path"]), std::nullopt, decode_mode(item["mode"])});
    if (!item["content"].present()) continue;
    edit.content = decode_bytes(item["content"]);
    bytes += edit.content->size();
  }
  if (bytes > git::max_changed_bytes) view.fail_expected(fmt::format("at most {} MiB", git::max_changed_bytes >> 20));
  return edits;
}

}  // namespace

sys::Path work_file(const std::string& lease, WorkFile kind) {
  const auto runner = sys::env("RUNNER_TEMP");
  const auto cache = sys::env("XDG_CACHE_HOME").value_or(sys::env("HOME").value_or(".") + "/.cache");
  const auto folder = runner ? sys::Path(*runner) / "countersign-work" : sys::Path(cache) / "countersign/work";
  constexpr auto endings = std::to_array({".brief.json", ".source.pack", ".result.json"});
  return folder / (lease + endings.at(static_cast<std::size_t>(kind)));
}

std::optional<std::string> read_work_file(const std::string& lease, WorkFile kind) {
  const auto path = work_file(lease, kind);
  auto text = sys::read_file_if_exists(path, max_result_bytes);
  const auto digest = sys::env("COUNTERSIGN_DIGEST");
  if (text && digest && *digest != sys::sha256_hex(*text)) {
    fail(ErrorKind::conflict, "{} is not the file that the job before this one wrote.", path.filename().string());
  }
  return text;
}

std::string encode_brief(const Brief& brief) {
  return json::object({{"commits", brief.commits},
                       {"prompt", brief.prompt},
                       {"model", brief.model},
                       {"review", brief.review ? encode_review_request(*brief.review) : json::Value()}})
      .dump();
}

Brief decode_brief(std::string_view text, const git::Repository& objects) {
  const json::Document document(text, "The brief", ErrorKind::conflict);
  Brief brief{.prompt = document["prompt"].str(), .model = document["model"].str()};
  for (const auto& commit : document["commits"].items()) brief.commits.push_back(commit.sha());
  if (document["review"].present()) brief.review = decode_review_request(document["review"], objects);
  return brief;
}

std::string encode_result(const WorkResult& result) {
  return json::object({{"lease", result.lease},
                       {"problem", result.problem},
                       {"detail", result.detail},
                       {"cost_usd", result.cost_usd},
                       {"edits", json::array_of(result.edits, encode_edit)},
                       {"review", result.review ? to_json(*result.review) : json::Value()}})
      .dump();
}

WorkResult decode_result(std::string_view text) {
  const json::Document document(text, "The work job's result", ErrorKind::conflict);
  WorkResult result{.lease = document["lease"].str(),
                    .detail = document["detail"].str(),
                    .cost_usd = document["cost_usd"].number(),
                    .edits = decode_edits(document["edits"])};
  if (result.cost_usd < 0) document["cost_usd"].fail_expected("0 or more");
  if (const auto problem = document["problem"]; problem.present()) {
    result.problem = problem.as<WorkOutcome>();
    // Only `publish` can know these.
    for (const auto verdict : {WorkOutcome::started, WorkOutcome::published, WorkOutcome::stale}) {
      if (result.problem == verdict) problem.fail_expected("a reason for failing");
    }
  }
  if (document["review"].present()) result.review = review_from_json(document["review"]);
  return result;
}

}  // namespace cs::steps
