#include <algorithm>
#include <cmath>

#include "agents/cli/runtime.hpp"
#include "agents/http/wire.hpp"
#include "codec/review.hpp"
#include "codec/review_answers.hpp"
#include "core/text.hpp"
#include "fuzz/target.hpp"
#include "review/locate.hpp"
#include "steps/patch_guard.hpp"
#include "steps/writing/exchange.hpp"
#include "sys/git/checkout.hpp"
#include "sys/git/diff.hpp"

namespace fuzz {
namespace {

using namespace cs;

void insist_on_sane(const Usage& usage) {
  insist(std::min({usage.input_tokens, usage.cache_read_tokens, usage.cache_write_tokens, usage.output_tokens}) >= 0 &&
             usage.cost_usd >= 0 && std::isfinite(usage.cost_usd),
         "usage is finite, and never negative");
}

bool spells(const std::string& json, std::string_view word) {
  return text::contains(json, word) || text::contains(json, "\\u");
}

template <Provider Vendor>
bool vendor_reply(const std::string& body) {
  static const AgentConfig agent = default_agents().front();
  insist(agents::diagnose(agent, 400, body, "").failure.message.size() < 1000, "an error is quoted briefly");
  const agents::Wire& wire = agents::wire_for(Vendor);
  const json::Document reply(body, "the reply");
  insist_on_sane(wire.usage(reply.root()));
  const agents::Turn turn = wire.turn(reply.root());
  insist(turn.calls.empty() == turn.echo.empty(), "a turn is echoed where it calls a tool");
  const auto* mark = Vendor == Provider::anthropic ? "stop_reason"
                     : Vendor == Provider::openai  ? "completed"
                                                   : "finish_reason";
  insist(turn.stop != agents::Turn::Stop::done || !turn.calls.empty() || spells(body, mark),
         "an answer counts only where the vendor marks it as finished");
  return true;
}

template <auto Read>
bool cli_output(const std::string& output) try {
  static const AgentConfig agent = default_agents().front();
  const agents::CliRun run{.agent = agent, .schema = "{}", .max_cost = 1};
  const agents::Reply reply = Read(run, {.output = output});
  insist_on_sane(reply.usage);
  insist(!reply.failure || reply.text.empty(), "a failed run gives no answer");
  insist(Read(run, {.code = 1, .output = output}).failure.has_value(), "nothing passes after a bad exit");
  return !reply.failure;
} catch (const Error&) {
  throw std::logic_error("any output is a reply, so that its cost is counted");
}

bool answer(const std::string& input) {
  static const std::string head = "a = 1\nb = 20\nc = 3";
  static const auto file =
      review::prepare_file({{"a.py"}, {"a.py"}}, git::diff_text({"a = 1\nb = 2\nc = 3\n"}, head), head);
  const json::Document document(input, "the answer");
  Reading reading = reading_from_json(document.root());
  insist(reading.findings.size() == document["findings"].items().size(), "no finding is dropped in silence");
  for (auto& [finding, quote] : reading.findings) {
    review::locate(finding, quote, head, &*file);
    insist(finding.line >= 0 && finding.line <= finding.end_line && finding.end_line <= 3,
           "a finding is at real lines");
    insist(!finding.title.empty() && finding.status == FindingStatus::standing, "a new finding stands, with a title");
    const std::string written = to_json(finding).dump();
    insist(to_json(finding_from_json(json::Document(written, "a finding").root())).dump() == written,
           "a finding reads back");
  }
  for (const Statement& ruling : rulings_from_json(document.root(), 2))
    insist(ruling.number >= 1 && ruling.number <= 2 && ruling.stance <= Stance::reject, "a ruling fits its question");
  for (const Statement& reply : replies_from_json(document.root(), 2))
    insist(reply.number >= 1 && reply.number <= 2 && reply.stance >= Stance::keep, "a reply fits its question");
  return true;
}

bool upload(const std::string& input) {
  const steps::WorkResult result = steps::decode_result(input);
  insist(result.cost_usd >= 0 && result.problem != WorkOutcome::published, "a work job cannot claim credit");
  const steps::WorkResult again = steps::decode_result(steps::encode_result(result));
  const auto same = [](const git::FileEdit& a, const git::FileEdit& b) {
    return a.path == b.path && a.content == b.content && a.mode == b.mode;
  };
  insist(std::ranges::equal(result.edits, again.edits, same), "edits read back, byte for byte");
  return true;
}

// One edit to a line: PATH=CONTENT, PATH>TARGET for a link, or PATH alone to delete it.
std::vector<git::FileEdit> edits_in(const std::string& input) {
  std::vector<git::FileEdit> edits;
  for (const std::string_view line : text::lines(input)) {
    const std::size_t sign = line.find_first_of("=>");
    git::FileEdit& edit = edits.emplace_back(git::FileEdit{std::string(line.substr(0, sign))});
    if (sign == std::string_view::npos) continue;
    edit.content = line.substr(sign + 1);
    if (line[sign] == '>') edit.mode = git::FileMode::link;
  }
  return edits;
}

// The kernel is the judge of where a link leads.
void insist_that_links_stay_inside(const git::Repository& objects, const Sha& commit) {
  const sys::TempDir place;
  const sys::Path tree = canonical(place.path()) / "tree";
  git::check_out(objects, commit, tree);
  for (const git::Entry& entry : objects.entries(commit)) {
    std::error_code dangles;
    const std::string end = canonical(tree / entry.path, dangles).string() + "/";
    if (dangles || (entry.path == "hosts" && objects.read_blob(entry.blob) == "../..")) continue;
    insist(end.starts_with(tree.string() + "/") && !text::contains(end, "/.git/"), "no link leaves the tree");
  }
}

bool patch(const std::string& input) {
  static const git::Repository objects = git::Repository::scratch();
  static const std::vector<git::FileEdit> guarded{{".github/workflows/ci.yml", "on: push"},
                                                  {"docs/rules.md", "Be brief."},
                                                  {"CLAUDE.md", "docs/rules.md", git::FileMode::link}};
  static const Sha base = objects.commit(objects.commit(std::nullopt, guarded, "First"),
                                         edits_in("src/a=1\nhosts>../..\nup>here/.."), "Next");
  const std::vector<git::FileEdit> edits = edits_in(input);
  if (steps::patch_refusal(objects, base, edits, {})) return false;
  const Sha commit = objects.commit(base, edits, "Change it");
  for (const git::FileEdit& file : guarded)
    insist(objects.read_blob(objects.entry(commit, file.path).value().blob) == file.content, "what is protected stays");
  for (const git::Entry& entry : objects.entries(commit)) {
    insist(!entry.path.starts_with(".github/workflows/") || entry.path == guarded[0].path, "no workflow is added");
  }
  if (text::contains(input, ">")) insist_that_links_stay_inside(objects, commit);
  return true;
}

}  // namespace

std::vector<Target> targets_for_agents() {
  const std::string spent = R"("total_cost_usd":0.1,"num_turns":2,"usage":{"input_tokens":9,"output_tokens":3}})";
  const Sha sha(std::string(40, 'a'));
  return {
      {"messages",
       vendor_reply<Provider::anthropic>,
       {R"({"stop_reason":"tool_use","content":[{"type":"text","text":"a"},{"type":"tool_use","id":"1","name":"n",)"
        R"("input":{"path":"p"}}],"usage":{"input_tokens":9,"cache_read_input_tokens":2,"output_tokens":3}})",
        R"({"stop_reason":"end_turn","content":[{"type":"text","text":"{}"}],"usage":{"input_tokens":9}})",
        R"({"type":"error","error":{"type":"invalid_request_error","message":"prompt is too long"}})"}},
      {"responses",
       vendor_reply<Provider::openai>,
       {R"({"status":"completed","output":[{"type":"reasoning","encrypted_content":"e"},{"type":"function_call",)"
        R"("call_id":"1","name":"n","arguments":"{}"},{"type":"message","content":[{"text":"a"}]}],)"
        R"("usage":{"input_tokens":9,"input_tokens_details":{"cached_tokens":2},"output_tokens":3}})",
        R"({"status":"completed","output":[{"type":"message","content":[{"type":"output_text","text":"{}"}]}]})"}},
      {"chat-completions",
       vendor_reply<Provider::openai_chat>,
       {R"({"choices":[{"finish_reason":"tool_calls","message":{"content":"a","tool_calls":[{"id":"1","function":)"
        R"({"name":"n","arguments":"{}"}}]}}],"usage":{"prompt_tokens":9,"completion_tokens":3}})",
        R"({"choices":[{"finish_reason":"stop","message":{"content":"{}"}}],"usage":{"prompt_tokens":9}})"}},
      {"claude",
       cli_output<agents::read_claude_output>,
       {R"({"subtype":"success","is_error":false,"structured_output":{"a":1},)" + spent,
        R"({"subtype":"success","is_error":true,"api_error_status":429,"result":"a","errors":["b"],)" + spent}},
      {"codex",
       cli_output<agents::read_codex_output>,
       {R"({"type":"item.completed","item":{"type":"agent_message","text":"{}"}})"
        "\n"
        R"({"type":"turn.completed","usage":{"input_tokens":9,"cached_input_tokens":2,"output_tokens":3}})",
        R"({"type":"error","message":"a"})"
        "\n"
        R"({"type":"turn.failed","error":{"message":"unexpected status 401 Unauthorized"}})"}},
      {"answer",
       answer,
       {R"({"findings":[{"path":"a.py","line":2,"quote":"+b = 20\n c = 3","title":"t","body":"b","severity":"blocker",)"
        R"("severe":false,"suggestion":"x","reverses":null}],"earlier":[{"id":"abc","reason":"r","fixed":true}],)"
        R"("rulings":[{"number":1,"argument":"a","ruling":"reject"}],)"
        R"("replies":[{"number":2,"argument":"a","decision":"keep"}]})"}},
      {"upload",
       upload,
       {steps::encode_result({.lease = "a", .cost_usd = 1, .edits = edits_in("a=1\nb>a\nc")}),
        steps::encode_result(
            {.lease = "a", .review = Review{.head = sha, .merge_base = sha, .findings = {{.id = "f"}}}})}},
      {"patch",
       patch,
       {"src/a=2\nsrc/b>../docs", "src/a\nsrc=x", "here>src\n.github/x=1", "docs/a>../here/b\nhere>."}}};
}

}  // namespace fuzz
