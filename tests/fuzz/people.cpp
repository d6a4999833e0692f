#include <algorithm>

#include "codec/comment_commands.hpp"
#include "codec/event.hpp"
#include "codec/receipt.hpp"
#include "codec/review.hpp"
#include "core/chat.hpp"
#include "core/markdown.hpp"
#include "core/signature.hpp"
#include "core/text.hpp"
#include "fuzz/target.hpp"
#include "notify/buttons.hpp"

namespace fuzz {
namespace {

using namespace cs;

Review review_that_says(const std::string& words, Severity severity) {
  Review review{.head = Sha(std::string(40, 'a')), .merge_base = Sha(std::string(40, 'b')), .base_ref = "main"};
  review.reviewers = {{AgentName("claude"), "model"}};
  review.findings = {{.id = "f1", .path = "cart.py", .severity = severity, .title = "Title", .body = words}};
  review.verdict = verdict_of(review.findings);
  return review;
}

bool receipt(const std::string& body) {
  const Review quoting = review_that_says(body.substr(0, 2000), Severity::blocker);
  const std::string line = write_receipt(quoting);
  insist(line.find_first_of("\r\n@>") == line.size() - 1, "no text ends a receipt or mentions anyone");
  const auto back = read_receipt(line + "\r\n\r\n" + body);
  insist(back && to_json(*back).dump() == to_json(quoting).dump(), "a receipt holds any text, whatever follows it");
  for (const char* before : {" ", "\n", "> ", "LGTM\n"})
    insist(!read_receipt(before + body), "a receipt counts only at the very start");

  const auto read = read_receipt(body);
  if (!read) return false;
  if (read->verdict == Verdict::approve) {
    insist(text::contains(text::lower(body), "approve") || text::contains(body, "\\u"), "an approval says so");
    insist(std::ranges::none_of(read->findings, blocks), "an approval has no blocker");
  }
  const auto again = read_receipt(write_receipt(*read));
  insist(again && again->verdict == read->verdict && again->head == read->head, "a receipt can be posted again");
  return true;
}

bool comment(const std::string& body) {
  insist(parse_commands(markdown::fence(body)).empty(), "no command escapes a fence");
  const std::string lines = text::replace_all(text::replace_all(body, "\r\n", "\n"), "\r", "\n");
  insist(parse_commands("> " + text::replace_all(lines, "\n", "\n> ")).empty(), "no command escapes a quote");
  insist(parse_commands(post_marker("note") + body).empty(), "our own posts hold no command");
  insist(!read_relay(post_marker("note") + body), "no other post of ours passes for a relay");

  const std::string words = json::Document(json::Value(body).dump(), "as UTF-8").root().str();
  const Command sent{.kind = CommandKind::rework, .by = words, .text = words, .key = "k" + words};
  const auto relayed = read_relay(post_marker(relay_key(sent)) + write_relay(sent));
  insist(relayed && relayed->kind == sent.kind && relayed->text == words && relayed->key == sent.key,
         "a relay holds any text");
  return read_relay(body) || !parse_commands(body).empty();
}

const std::vector<RepoName> served_repos{RepoName("acme/shop"), RepoName("acme/api"), RepoName("other/api")};

bool is_served(const Subject& subject) {
  return subject.number > 0 && std::ranges::count(served_repos, subject.repo) == 1;
}

bool chat(const std::string& typed) {
  const auto command = parse_chat(typed, std::span(served_repos).first(typed.size() % 2 == 0 ? 1 : 3));
  if (!command) return false;
  insist(command->verb < ChatVerb::review || command->subject, "an action names its pull request");
  if (!command->subject) return true;
  insist(is_served(*command->subject), "a command stays within the served repositories");
  insist(text::contains(typed, std::to_string(command->subject->number)), "its number was typed");
  insist(text::contains(text::lower(typed), command->commit), "its commit was typed");
  return true;
}

std::string merge_button() {
  const Notice notice{
      .subject = Subject{served_repos[0], 12}, .head = Sha(std::string(40, 'a')), .buttons = {CommandKind::merge}};
  const json::Document keyboard(notify::keyboard_of(notice, true).dump(), "keyboard");
  return keyboard["inline_keyboard"].at(0).at(0)["callback_data"].str();
}

bool press(const std::string& data) {
  const auto read = notify::read_press(data, served_repos);
  insist(!read || (is_served(read->subject) && read->head.str().size() == 40), "a press names one served commit");
  return read.has_value();
}

// The first line is the event's name.
bool event(const std::string& input) {
  const std::string_view name = text::first_line(input);
  const json::Document payload(std::string_view(input).substr(name.size()), "the event");
  const Event read = read_event(name, payload.root());
  insist(name != "repository_dispatch" || std::ranges::all_of(read.numbers, [](int number) { return number > 0; }),
         "a dispatch, which anything may have sent, names real numbers");
  insist(read.step != StepKind::none || !read.reason.empty(), "doing nothing has a reason");
  return read.step != StepKind::none;
}

bool build_log(const std::string& input) {
  error_lines(input);
  const std::string log = text::replace_all(input, "\r", "");
  const std::string signature = error_signature(log);
  insist(error_signature(text::replace_all(log, "\n", "\r\n")) == signature, "line ends do not change a signature");
  return !signature.empty();
}

}  // namespace

std::vector<Target> targets_for_people() {
  const Command relayed{.kind = CommandKind::merge, .by = "7", .head = std::string(40, 'a'), .key = "k"};
  const std::string sha(40, 'c');
  return {{"receipt",
           receipt,
           {write_receipt(review_that_says("Tax is left out", Severity::blocker)),
            write_receipt(review_that_says("A long name", Severity::warning)) + "\n\nApproved"}},
          {"comment",
           comment,
           {"/rework add a test\n\n> /hold\n```\n/review\n```\n", "REWORK: `x` is wrong. <!-- /resume -->",
            "/dismiss a1 fine", "/review " + sha, post_marker(relay_key(relayed)) + write_relay(relayed)}},
          {"chat",
           chat,
           {"/merge shop#12 abcdef1", "/rework@bot acme/api 7: add tests", "/dismiss 12 a1 fine", "/do add a cart",
            "/status https://h/acme/shop/pull/12/files"}},
          {"press", press, {merge_button()}},
          {"event",
           event,
           {"repository_dispatch\n"
            R"({"action":"score-event","client_payload":{"repo":"acme/shop","pr":"12","sha":")" +
                sha + R"("}})",
            "issue_comment\n"
            R"({"action":"created","issue":{"number":3,"state":"open","pull_request":{}},"sender":{"type":"User"},)"
            R"("comment":{"body":"/review","user":{"login":"maintainer","type":"User"}}})",
            "workflow_run\n"
            R"({"action":"completed","workflow_run":{"name":"CI","event":"pull_request","head_sha":")" +
                sha + R"(","pull_requests":[{"number":4}]}})"}},
          {"build-log",
           build_log,
           {"2026-01-02T03:04:05.678Z \x1b[31mFAIL\x1b[0m /tmp/a1/cart.py:12 in 0.3s\n##[error]expected 3, got 4\n",
            "Traceback (most recent call last):\n  File \"a.py\", line 3\nTypeError: 0x7f00 is None\n"}}};
}

}  // namespace fuzz
