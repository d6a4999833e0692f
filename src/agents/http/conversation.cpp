// A question over HTTP: each request paid for in advance and retried, and tool calls answered in between.
#include <algorithm>
#include <thread>
#include <utility>

#include "agents/access.hpp"
#include "agents/attempt.hpp"
#include "agents/catalog.hpp"
#include "agents/http/wire.hpp"
#include "core/text.hpp"
#include "sys/clock.hpp"
#include "sys/http.hpp"
#include "sys/process.hpp"

namespace cs::agents {
namespace {

constexpr int usual_max_tokens = 16'000;
constexpr int least_max_tokens = 1'000;
constexpr int max_tries = 5;
constexpr Seconds longest_retry_wait{120};
constexpr std::int64_t most_bytes_per_token = 8;  // code has three or four
constexpr std::int64_t tool_list_tokens = 1'000;  // a server may leave the tools out of the last turn
constexpr std::size_t max_calls_per_turn = 16;
constexpr std::size_t max_result_bytes = 64 << 10;

std::string tool_result(const Question& question, const ToolCall& call) {
  const auto tool = std::find_if(question.tools.begin(), question.tools.end(),
                                 [&](const Tool& offered) { return offered.name == call.name; });
  if (tool == question.tools.end()) return "Error: there is no such tool.";
  try {
    const auto result = tool->run(json::Document(call.arguments, "the arguments").root());
    return result.empty() ? "(empty)" : text::clip(result, max_result_bytes);
  } catch (const Error& error) {
    return fmt::format("Error: {}", error.what());
  }
}

// With no whole reply, or with a gateway's word that it gave up waiting, the model may still have run.
bool may_be_billed(const http::Response& response) {
  return (response.status == 0 && response.sent) || response.status == 504 || response.status == 524;
}

// Each member that can fail gives nothing or false, and leaves the failure in `reply_`.
class Conversation {
 public:
  Conversation(const Attempt& attempt, Provider provider)
      : attempt_(attempt),
        agent_(attempt.agent),
        provider_(provider),
        wire_(wire_for(provider)),
        exchange_{.agent = agent_, .question = attempt.question, .repair = attempt.repair},
        wanted_tokens_(agent_.max_output_tokens.value_or(usual_max_tokens)) {}

  Reply run() {
    for (int turns = 0;; ++turns) {
      exchange_.may_call_tools = turns < attempt_.question.max_tool_turns;
      auto turn = next_turn();
      if (turn) reply_.failure = failure_in(*turn);
      if (!turn || reply_.failure) break;
      if (turn->calls.empty()) {
        reply_.text = std::move(turn->text);
        break;
      }
      answer_calls(*turn);
    }
    return std::move(reply_);
  }

 private:
  std::optional<AgentFailure> failure_in(const Turn& turn) const {
    if (turn.stop == Turn::Stop::refused) return failure(FailureKind::bad_answer, "refused to answer");
    if (turn.stop == Turn::Stop::unfinished) {
      return failure(FailureKind::bad_answer, "stopped before its answer was complete");
    }
    if (turn.stop == Turn::Stop::cut_off) {
      if (exchange_.max_tokens < wanted_tokens_) return out_of_money(agent_, attempt_.meter.cap());
      return failure(FailureKind::cut_off,
                     fmt::format("stopped at its token limit; raise max_output_tokens under [agents.{}]", agent_.name));
    }
    if (turn.calls.empty() || (exchange_.may_call_tools && exchange_.offers_tools())) return std::nullopt;
    return failure(FailureKind::bad_answer, "called a tool when it had to answer");
  }

  void answer_calls(Turn& turn) {
    for (std::size_t i = 0; i < turn.calls.size(); ++i) {
      turn.calls[i].result =
          i < max_calls_per_turn ? tool_result(attempt_.question, turn.calls[i]) : "Error: too many calls in one turn.";
    }
    for (auto& item : turn.echo) exchange_.history.push_back(std::move(item));
    for (auto& item : wire_.results(turn.calls)) exchange_.history.push_back(std::move(item));
  }

  std::optional<Turn> next_turn() {
    for (int tries = 1;;) {
      std::string body;
      auto hold = pay_in_advance(body);
      if (!hold) return std::nullopt;
      auto response = post(body);
      if (response.ok()) {
        auto turn = read_turn(response.body, body.size(), *hold);
        if (turn || reply_.failure) return turn;
        response.status = 0;  // the body reports an error
      } else {
        charge({.cost_usd = may_be_billed(response) ? hold->usd() : 0}, *hold);
      }
      if (!adapt_to(response) && !wait_to_retry(response, tries++)) return std::nullopt;
    }
  }

  // Writes the request and sets aside the most that it can cost. Where less is left, the answer gets fewer tokens.
  std::optional<Meter::Hold> pay_in_advance(std::string& body) {
    exchange_.max_tokens = wanted_tokens_;
    body = wire_.request(exchange_).dump();
    const auto prices = prices_of_request(agent_, std::ssize(body) / 2);
    const double input = static_cast<double>(body.size()) / 2 * std::max(prices.input, prices.cache_write) / 1e6;
    const auto with_output = [&](int tokens) { return input + tokens * prices.output / 1e6; };
    const double most = with_output(wanted_tokens_);
    auto hold = attempt_.meter.hold(with_output(std::min(least_max_tokens, wanted_tokens_)), most);
    if (!hold) {
      reply_.failure = out_of_money(agent_, attempt_.meter.cap());
    } else if (attempt_.time_left().count() <= 0 || sys::interrupted()) {
      hold->settle(0);
      hold.reset();
      reply_.failure = out_of_time(agent_);
    } else if (hold->usd() < most) {
      exchange_.max_tokens = static_cast<int>((hold->usd() - input) * 1e6 / prices.output);
      body = wire_.request(exchange_).dump();
    }
    return hold;
  }

  http::Response post(const std::string& body) {
    auto headers = wire_.headers(key_of(agent_, provider_));
    headers.emplace_back("Content-Type: application/json");
    reply_.usage += {.requests = 1, .prompt_bytes = std::ssize(body)};
    return http::send({.method = "POST",
                       .url = base_url_of(agent_, provider_) + std::string(wire_.path),
                       .headers = std::move(headers),
                       .body = body,
                       .timeout = attempt_.time_left(),
                       .max_bytes = max_answer_bytes});
  }

  // Changes what an endpoint refused, where that was our choice and not the user's.
  bool adapt_to(const http::Response& response) {
    if (response.status != 400 && response.status != 422) return false;
    const auto said = text::lower(response.body);
    // Some gateways refuse it for a model that takes it, and it only saves money.
    if (text::contains(said, "prompt_cache_breakpoint")) return std::exchange(exchange_.marks_prefix, false);
    if (provider_ != Provider::openai_chat) return false;
    // A gateway's name for a model need not say whose it is.
    if (text::contains(said, "use 'max_completion_tokens'")) return !std::exchange(exchange_.refuses_max_tokens, true);
    const bool too_many = text::contains(said, "max_tokens") || text::contains(said, "in the completion") ||
                          text::contains(said, "output tokens");
    if (!too_many || agent_.max_output_tokens || wanted_tokens_ / 2 <= least_max_tokens) return false;
    wanted_tokens_ /= 2;
    return true;
  }

  bool wait_to_retry(const http::Response& response, int tries) {
    const auto& said = response.error.empty() ? response.body : response.error;
    const auto diagnosis = diagnose(agent_, response.status, said, key_fix(agent_, provider_));
    const auto wait = response.retry_after();
    if (response.timed_out && attempt_.time_left().count() <= 1) {
      reply_.failure = out_of_time(agent_);
    } else if (!diagnosis.passing || tries == max_tries ||
               (wait && *wait > std::min(longest_retry_wait, attempt_.time_left()))) {
      reply_.failure = diagnosis.failure;
    } else if (wait) {
      std::this_thread::sleep_for(*wait);
    } else {
      sys::back_off(tries - 1, std::chrono::milliseconds(500));
    }
    return !reply_.failure;
  }

  // Gives neither a turn nor a failure where the reply reports an error in place of a turn.
  std::optional<Turn> read_turn(const std::string& text, std::size_t request_bytes, Meter::Hold& hold) {
    auto usage = guessed_usage(request_bytes, text.size());
    double surcharge = 1;
    std::optional<Turn> turn;
    try {
      const json::Document reply(text, "its reply");
      const bool failed = reply["error"].present();
      const auto told = wire_.usage(reply.root());
      if (failed || told.output_tokens + prompt_tokens(told) > 0) usage = told;
      if (!agent_.prices) surcharge = surcharge_of(reply.root());
      if (!failed) turn = wire_.turn(reply.root());
    } catch (const Error& error) {
      reply_.failure = failure(FailureKind::bad_answer, fmt::format("did not answer in the {} format ({})",
                                                                    name_of(provider_), excerpt(error.what())));
    }
    usage = priced(usage, prices_of_request(agent_, prompt_tokens(usage)));
    usage.cost_usd *= surcharge;
    charge(usage, hold);
    if (turn && provider_ == Provider::openai_chat && !read_whole_prompt(prompt_tokens(usage))) turn.reset();
    return turn;
  }

  // Ollama drops much of a prompt that does not fit, and answers as usual. Only its count of tokens tells.
  bool read_whole_prompt(std::int64_t tokens) {
    const auto& question = attempt_.question;
    const auto bytes = std::ssize(question.system) + std::ssize(question.prefix) + std::ssize(question.prompt);
    const bool shrank = tokens + tool_list_tokens < std::exchange(last_prompt_tokens_, tokens);
    if (tokens == 0 || (!shrank && bytes <= tokens * most_bytes_per_token)) return true;
    reply_.failure =
        failure(FailureKind::misconfigured,
                fmt::format("read only {} tokens of a prompt of {} bytes; raise its server's context length "
                            "(OLLAMA_CONTEXT_LENGTH for Ollama), or lower chunk_tokens under [review]",
                            tokens, bytes));
    return false;
  }

  void charge(const Usage& usage, Meter::Hold& hold) {
    reply_.usage += usage;
    hold.settle(usage.cost_usd);
  }

  AgentFailure failure(FailureKind kind, std::string_view what) const {
    return {kind, fmt::format("{} {}", agent_.name, what)};
  }

  const Attempt& attempt_;
  const AgentConfig& agent_;
  const Provider provider_;
  const Wire& wire_;
  Exchange exchange_;
  int wanted_tokens_;
  std::int64_t last_prompt_tokens_ = 0;
  Reply reply_;
};

}  // namespace

Reply ask_over_http(const Attempt& attempt) {
  return Conversation(attempt, attempt.agent.provider.value_or(Provider::openai_chat)).run();
}

}  // namespace cs::agents
