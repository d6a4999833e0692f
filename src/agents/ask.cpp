#include "agents/ask.hpp"

#include <mutex>
#include <set>

#include "agents/attempt.hpp"
#include "agents/catalog.hpp"
#include "core/embedded.hpp"
#include "core/text.hpp"
#include "sys/console.hpp"

namespace cs::agents {
namespace {

constexpr Seconds usual_question_time = std::chrono::minutes(15);
constexpr std::size_t quoted_answer_bytes = 32 << 10;

// Models whose server does not enforce the schema often put the JSON in a code fence.
std::string_view without_fence(std::string_view answer) {
  answer = text::trim(answer);
  const auto start = answer.find('\n');
  if (!answer.starts_with("```") || !answer.ends_with("```") || start == std::string_view::npos) return answer;
  return text::trim(answer.substr(start, answer.size() - 3 - start));
}

std::optional<AgentFailure> rejection(const AgentConfig& agent, const Question& question, std::string_view answer) {
  if (answer.empty()) return AgentFailure{FailureKind::bad_answer, fmt::format("{} gave no answer", agent.name)};
  try {
    const json::Document document(answer, "the answer");
    if (!document.root().is_object()) document.root().fail_expected("an object");
    if (question.accept) question.accept(document.root());
    return std::nullopt;
  } catch (const Error& error) {
    return AgentFailure{FailureKind::bad_answer,
                        fmt::format("{} gave an unusable answer ({})", agent.name, excerpt(error.what()))};
  }
}

void mention_unknown_prices(const AgentConfig& agent) {
  static std::mutex mutex;
  static std::set<AgentName> mentioned;
  const std::lock_guard lock(mutex);
  if (prices_are_known(agent) || agent.model.empty() || !mentioned.insert(agent.name).second) return;
  const auto prices = prices_of(agent);
  sys::progress(
      "{0}: the prices of {1} are not known, so ${2} and ${3} per million tokens are assumed; "
      "set prices under [agents.{0}]",
      agent.name, agent.model, prices.input, prices.output);
}

}  // namespace

Answer ask(const AgentConfig& agent, const Question& question, Meter& meter) {
  Answer answer;
  const auto way = reach(agent);
  if (!way.by) {
    answer.failure = {FailureKind::misconfigured, fmt::format("{} cannot be used: {}", agent.name, way.missing)};
    return answer;
  }
  mention_unknown_prices(agent);
  const auto time = question.timeout.value_or(agent.timeout.value_or(usual_question_time));
  Attempt attempt{agent, question, meter, std::chrono::steady_clock::now() + time};
  while (true) {
    const auto reply = way.by == Transport::http ? ask_over_http(attempt) : ask_cli(attempt);
    const auto json = without_fence(reply.text);
    answer.usage += reply.usage;
    answer.failure = reply.failure ? reply.failure : rejection(agent, question, json);
    if (!answer.failure) answer.json = json;
    if (!answer.failure || answer.failure->kind != FailureKind::bad_answer) return answer;
    if (!attempt.repair.empty()) {
      answer.failure->message += ", also when asked again; try later, or with another model";
      return answer;
    }
    attempt.repair = text::fill(embedded("agents/repair.md"), {{"problem", answer.failure->message},
                                                               {"answer", text::clip(json, quoted_answer_bytes)}});
  }
}

}  // namespace cs::agents
