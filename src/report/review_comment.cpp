#include "report/review_comment.hpp"

#include <algorithm>
#include <cctype>

#include "core/markdown.hpp"
#include "core/text.hpp"
#include "core/url_path.hpp"

namespace cs::report {
namespace {

constexpr std::size_t full_detail = 4000;

std::string clipped_line(std::string_view words, std::size_t bytes) {
  return markdown::escape(text::clip(words, bytes));
}

// Keeps code spans, unless one could end a table's cell or open a block.
std::string finding_title(const Finding& finding) {
  const auto title = text::one_line(text::clip(finding.title, 200));
  return text::contains(title, "|") || text::contains(title, "``") ? markdown::escape(title) : markdown::prose(title);
}

std::string_view verdict_icon(Verdict verdict) {
  return std::to_array<std::string_view>({"⏸️", "✅", "❌", "⚖️"}).at(static_cast<std::size_t>(verdict));
}

std::string severity_badge(const Finding& finding) {
  if (finding.status == FindingStatus::disputed) return "⚖️&nbsp;Disputed";
  if (finding.severity == Severity::blocker) return "🛑&nbsp;Blocker";
  return finding.severity == Severity::warning ? "⚠️&nbsp;Warning" : "💬&nbsp;Nit";
}

std::string agents_as_markdown(const std::vector<AgentName>& agents) {
  std::string words;
  for (std::size_t i = 0; i < agents.size(); ++i) {
    words += (i == 0 ? "" : i + 1 == agents.size() ? " and " : ", ") + clipped_line(agents[i].str(), 60);
  }
  return words.empty() ? "countersign" : words;
}

std::string linked_place(const Finding& finding, const Review& review, const CommentContext& context) {
  if (finding.path.empty()) return "the whole change";
  auto label = clipped_line(finding.path, 200);
  if (finding.line > 0) label += fmt::format(":{}", finding.line);
  if (context.repo_url.empty() || finding.line == 0 || finding.path.size() > 200) return label;
  const auto last = finding.end_line > finding.line ? fmt::format("-L{}", finding.end_line) : "";
  return fmt::format("[{}]({}/blob/{}/{}#L{}{})", label, context.repo_url, review.head, path_in_url(finding.path),
                     finding.line, last);
}

std::string code_language(std::string_view path) {
  const auto dot = path.rfind('.');
  const auto extension = dot == std::string_view::npos ? "" : path.substr(dot + 1);
  const bool plain = std::ranges::all_of(extension, [](unsigned char c) { return std::isalnum(c) != 0; });
  // GitHub draws some kinds of block, or offers to commit them, in place of showing them.
  const auto lowered = text::lower(extension);
  return plain && extension.size() <= 5 && lowered != "math" && lowered != "stl" ? lowered : "";
}

std::string quoted_block(const std::string& markdown) { return "> " + text::replace_all(markdown, "\n", "\n> "); }

// The explanation and the debate, each cut to `detail` bytes.
std::string finding_argument(const Finding& finding, std::size_t detail) {
  auto out = markdown::prose(text::clip(finding.body, detail)) + "\n\n";
  for (const auto& argument : finding.debate) {
    const auto words = markdown::prose(text::clip(argument.text, detail / 2));
    out += quoted_block(fmt::format("**{}:**\n{}", agents_as_markdown({argument.by}), words)) + "\n\n";
  }
  return out;
}

bool shows_suggestion(const Finding& finding, std::size_t detail) {
  return finding.suggestion && finding.suggestion->size() <= detail;
}

InlineComment comment_on_lines(const Finding& finding) {
  auto body = fmt::format("**{}** · **{}**\n\n", severity_badge(finding), finding_title(finding));
  body += finding_argument(finding, full_detail);
  if (shows_suggestion(finding, full_detail)) body += markdown::fence(*finding.suggestion, "suggestion") + "\n\n";
  body += fmt::format("<sub>Raised by {}. To overrule it, comment {} on the pull request.</sub>",
                      agents_as_markdown(finding.raised_by), markdown::code("/dismiss " + finding.id + " your reason"));
  return {finding.id, finding.path, finding.line, std::max(finding.line, finding.end_line), std::move(body)};
}

std::string finding_section(const Finding& finding, const std::string& place, std::size_t detail) {
  const auto language = code_language(finding.path);
  auto out = fmt::format("#### {} · {}\n\n{} · {}\n\n", severity_badge(finding), finding_title(finding), place,
                         markdown::code(finding.id));
  if (!finding.code.empty() && !finding.raised_by.empty() && finding.code.size() <= detail / 2) {
    out += markdown::fence(finding.code, language) + "\n\n";
  }
  out += finding_argument(finding, detail);
  if (shows_suggestion(finding, detail / 2) && !finding.suggestion->empty()) {
    out += "Suggested change:\n\n" + markdown::fence(*finding.suggestion, language) + "\n\n";
  }
  return out;
}

// As many entries as fit, in order, and then how many did not.
std::string entries_within(const std::vector<std::string>& entries, std::size_t bytes, std::string_view left_out) {
  std::string out;
  for (std::size_t i = 0; i < entries.size(); ++i) {
    if (out.size() + entries[i].size() + 100 > bytes) {
      return fmt::format("{}\n*{} {} more did not fit.*\n", out, left_out, entries.size() - i);
    }
    out += entries[i];
  }
  return out;
}

std::string folded_list(std::string_view summary, const std::vector<std::string>& items, std::size_t bytes) {
  if (items.empty()) return "";
  return fmt::format("<details><summary>{} ({})</summary>\n\n{}\n</details>\n\n", summary, items.size(),
                     entries_within(items, bytes, "Another"));
}

std::string review_opening(const Review& review, std::size_t note_bytes) {
  std::vector<AgentName> reviewers;
  for (const auto& run : review.reviewers) reviewers.push_back(run.agent);
  auto out = fmt::format("## {} {}\n\n{} against {} · {} of {} reviewed by {}", verdict_icon(review.verdict),
                         review_headline(review), markdown::code(short_sha(review.head)),
                         markdown::code(text::clip(review.base_ref, 100)), review.coverage.reviewed,
                         text::count(review.coverage.files, "file"), agents_as_markdown(reviewers));
  if (review.coverage.carried > 0) out += fmt::format(" ({} unchanged since the last review)", review.coverage.carried);
  out += " · " + markdown::escape(text::dollars(review.usage.cost_usd)) + "\n\n";

  std::vector<std::string> notes;
  if (review.verdict == Verdict::incomplete) notes.emplace_back("This is not a verdict, and nothing merges on it.\n");
  if (review.verdict == Verdict::disputed) {
    notes.emplace_back(
        "A person has to decide: overrule each disputed finding with `/dismiss`, or ask for `/rework`.\n");
  }
  const char* alert = notes.empty() ? "NOTE" : "IMPORTANT";
  for (const auto& note : review.notes) notes.push_back(clipped_line(note, 500) + "\n");
  if (notes.empty()) return out;
  return out + quoted_block(fmt::format("[!{}]\n{}", alert, text::trim(entries_within(notes, note_bytes, "Another")))) +
         "\n\n";
}

std::string review_closing(const Review& review, std::size_t list_bytes) {
  std::vector<std::string> settled;
  for (const auto& finding : review.findings) {
    if (is_open(finding)) continue;
    auto item =
        fmt::format("- {} {}: **{}**", markdown::code(finding.id), finding_title(finding), name_of(finding.status));
    if (!finding.dismissed_by.empty()) item += " by " + clipped_line(finding.dismissed_by, 60);
    if (!finding.dismissal_reason.empty()) item += " (" + clipped_line(finding.dismissal_reason, 300) + ")";
    settled.push_back(item + "\n");
  }
  std::vector<std::string> excluded;
  for (const auto& file : review.coverage.excluded) {
    excluded.push_back(
        fmt::format("- {}: {}\n", markdown::code(text::clip(file.path, 200)), clipped_line(file.reason, 200)));
  }
  std::vector<std::string> runs;
  for (const auto& run : review.reviewers) {
    const auto& used = run.usage;
    runs.push_back(fmt::format("- **{}**, {}: {}, {} tokens in, {} out, {}{}\n", agents_as_markdown({run.agent}),
                               markdown::code(run.model.empty() ? "default model" : text::clip(run.model, 80)),
                               text::count(used.requests, "request"),
                               used.input_tokens + used.cache_read_tokens + used.cache_write_tokens, used.output_tokens,
                               markdown::escape(text::dollars(used.cost_usd)),
                               run.failure ? ". Failed: " + clipped_line(run.failure->message, 300) : ""));
  }
  return folded_list("Settled findings", settled, list_bytes) +
         folded_list("Files not reviewed", excluded, list_bytes) + folded_list("Reviewers", runs, list_bytes) +
         "<sub>With write access, comment `/review`, `/rework what to change`, `/dismiss ID reason`, `/hold` or "
         "`/resume`.</sub>";
}

}  // namespace

std::string review_headline(const Review& review) {
  if (review.verdict == Verdict::incomplete) return "Review incomplete";
  std::vector<std::string> counts;
  const auto add = [&](std::string_view noun, auto counted) {
    if (const auto n = std::ranges::count_if(review.findings, counted); n > 0) counts.push_back(text::count(n, noun));
  };
  for (const auto severity : {Severity::blocker, Severity::warning, Severity::nit}) {
    add(name_of(severity),
        [&](const Finding& f) { return f.status == FindingStatus::standing && f.severity == severity; });
    if (severity == Severity::blocker) {
      add("disputed finding", [](const Finding& f) { return f.status == FindingStatus::disputed; });
    }
  }
  const std::string verdict = review.verdict == Verdict::approve    ? "Approved"
                              : review.verdict == Verdict::disputed ? "Needs a decision"
                                                                    : "Changes requested";
  return counts.empty() ? verdict : verdict + ": " + text::join(counts, ", ");
}

ReviewPost review_comment(const Review& review, const CommentContext& context, const PostLimits& limits) {
  std::vector<const Finding*> open;
  for (const auto& finding : review.findings) {
    if (is_open(finding)) open.push_back(&finding);
  }
  std::ranges::stable_sort(open, {}, [](const Finding* finding) { return static_cast<int>(finding->severity); });

  ReviewPost post;
  std::vector<std::string> rows;
  std::vector<const Finding*> in_body;
  for (const auto* finding : open) {
    rows.push_back(fmt::format("| {} | {} | {} | {} | {} |\n", severity_badge(*finding), finding_title(*finding),
                               linked_place(*finding, review, context), agents_as_markdown(finding->raised_by),
                               markdown::code(finding->id)));
    const bool has_thread = std::ranges::find(context.commented, finding->id) != context.commented.end();
    if (finding->in_diff && !has_thread && review.verdict != Verdict::incomplete &&
        post.comments.size() < limits.inline_comments) {
      post.comments.push_back(comment_on_lines(*finding));
    } else {
      in_body.push_back(finding);
    }
  }

  const auto closing = review_closing(review, limits.body_bytes / 12);
  post.body = review_opening(review, limits.body_bytes / 8);
  const auto room = [&] {
    return limits.body_bytes - std::min(limits.body_bytes, post.body.size() + closing.size() + 2);
  };
  if (!rows.empty()) {
    post.body += "| | Finding | Where | Raised by | ID |\n|---|---|---|---|---|\n";
    post.body += entries_within(rows, in_body.empty() ? room() : room() * 2 / 3, "Another") + "\n";
  }

  // Lesser findings lose detail first, then give way altogether, and only then do blockers lose any.
  const auto sections_at = [&](std::size_t blocker_detail, std::size_t other_detail, bool only_blockers) {
    std::vector<std::string> sections;
    for (const auto* finding : in_body) {
      if (only_blockers && !blocks(*finding)) break;
      sections.push_back(finding_section(*finding, linked_place(*finding, review, context),
                                         blocks(*finding) ? blocker_detail : other_detail));
    }
    return sections;
  };
  const auto fit = [&](const std::vector<std::string>& sections) {
    return text::join(sections, "").size() + 100 <= room();
  };
  auto detail = full_detail;
  while (detail > 250 && !fit(sections_at(detail, 0, true))) detail /= 2;
  auto other_detail = detail;
  while (other_detail > 250 && !fit(sections_at(detail, other_detail, false))) other_detail /= 2;
  post.body += entries_within(sections_at(detail, other_detail, false), room(), "The details of") + "\n" + closing;
  return post;
}

}  // namespace cs::report
