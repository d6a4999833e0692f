#include "agents/failure.hpp"

#include <algorithm>

#include "agents/catalog.hpp"
#include "codec/json.hpp"
#include "core/text.hpp"
#include "sys/secrets.hpp"

namespace cs::agents {
namespace {

bool says_any(std::string_view lower_case, std::initializer_list<std::string_view> phrases) {
  return std::any_of(phrases.begin(), phrases.end(), [&](auto phrase) { return text::contains(lower_case, phrase); });
}

// Both vendors send {"error": {"message", "param"}}; some compatible servers send {"error": "..."}.
std::string vendor_message(std::string_view said) {
  try {
    const json::Document body(said, "the error");
    const auto error = body["error"];
    if (error.is_text()) return error.str();
    const auto message = error["message"].str();
    return error["param"].is_text() ? fmt::format("{} (parameter {})", message, error["param"].text()) : message;
  } catch (const Error&) {
    return std::string(said);
  }
}

std::string setting_fix(const AgentConfig& agent, int status, std::string_view lower_case) {
  std::string_view what = "check model and base_url";
  if (status == 404) lower_case = "";  // a page of any words
  if (says_any(lower_case, {"effort", "reasoning"}) && !effort_of(agent).empty()) {
    what = agent.effort.empty() ? "name a model in place of the tier" : "remove or change effort";
  } else if (says_any(lower_case, {"max_tokens", "max_output_tokens", "max_completion_tokens"})) {
    what = "change max_output_tokens";
  } else if (says_any(lower_case, {"tool"})) {
    what = "set tools = false";
  }
  return fmt::format("{} under [agents.{}]", what, agent.name);
}

}  // namespace

std::string excerpt(std::string_view said) { return text::clip(text::one_line(text::trim(sys::redact(said))), 400); }

Diagnosis diagnose(const AgentConfig& agent, int status, std::string_view said, std::string_view key_fix) {
  const auto lower_case = text::lower(said);
  const auto message = excerpt(vendor_message(said));
  const auto detail = status == 0 ? message : fmt::format("HTTP {}{}{}", status, message.empty() ? "" : ": ", message);
  const auto verdict = [&](FailureKind kind, std::string_view what, std::string_view fix, bool passing = false) {
    return Diagnosis{{kind, fmt::format("{} {} ({}); {}", agent.name, what, detail, fix)}, passing};
  };

  if (status == 402 || says_any(lower_case, {"insufficient_quota", "credit balance", "credit_balance", "usage limit",
                                             "usage_limit", "spend_limit", "spend limit", "spend cap", "out of credits",
                                             "quota exceeded", "hit your limit"})) {
    return verdict(FailureKind::unavailable, "is out of quota", "add credit or raise the limit with the vendor");
  }
  // A 403, which OpenAI asks not to repeat.
  if (says_any(lower_case, {"misalignment_policy_violation"})) {
    return verdict(FailureKind::misconfigured, "was stopped by its vendor's monitoring",
                   "read what it was asked to do");
  }
  if (status == 401 || status == 403 || (status == 0 && says_any(lower_case, {"not logged in", "log in again"}))) {
    return verdict(FailureKind::unavailable, "has no valid credentials", key_fix);
  }
  // OpenAI's answer to one request that is larger than a minute's allowance: waiting cannot help.
  if (status == 429 && says_any(lower_case, {"request too large"})) {
    return verdict(FailureKind::cut_off, "cannot take a prompt of this size", "raise the rate limit with the vendor");
  }
  if (status == 429) return verdict(FailureKind::unavailable, "is rate limited", "try again later", true);
  if (status == 413 || says_any(lower_case, {"prompt is too long", "context_length_exceeded", "context length",
                                             "context window", "context size"})) {
    return verdict(FailureKind::cut_off, "cannot take a prompt of this size", "use a model with a larger context");
  }
  if (status == 0 && says_any(lower_case, {"output token maximum", "reason: max_output_tokens"})) {
    return verdict(FailureKind::cut_off, "stopped at its token limit", "ask for less at once");
  }
  if (says_any(lower_case, {"invalid_prompt", "content_filter", "usage policy", "cyber_policy", "bio_policy"})) {
    return verdict(FailureKind::bad_answer, "refused to answer", "try another model");
  }
  if (status == 0 || status == 408 || status == 409 || status >= 500) {
    return verdict(FailureKind::unavailable, "could not be reached", "try again later", true);
  }
  return verdict(FailureKind::misconfigured, "refused the request", setting_fix(agent, status, lower_case));
}

AgentFailure out_of_time(const AgentConfig& agent) {
  return {
      FailureKind::timed_out,
      fmt::format("{0} did not finish in time; try again, or raise timeout_minutes under [agents.{0}]", agent.name)};
}

AgentFailure out_of_money(const AgentConfig& agent, double cap_usd) {
  return {FailureKind::over_budget,
          fmt::format("{} cannot finish within the {} that it may spend; raise the cost cap{}", agent.name,
                      text::dollars(cap_usd),
                      prices_are_known(agent) ? "" : fmt::format(", or set prices under [agents.{}]", agent.name))};
}

}  // namespace cs::agents
