// A question over HTTP: each request paid for in advance and retried, and tool calls answered in between.
#include <algorithm>
#include <thread>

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
constexpr std::size_t most_bytes_per_token = 8;  // code has three or four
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

class Conversation {
 public:
  Conversation(const Attempt& attempt, Provider provider)
      : attempt_(attempt),
        agent_(attempt.agent),
        provider_(provider),
        wire_(wire_for(provider)),
        exchange_{.agent = agent_, .question = attempt.question, .repair = attempt.repair} {}

  Reply run() {
    try {
      reply_.text = converse();
    } catch (AgentFailure& failure) {
      reply_.failure = std::move(failure);
    }
    return std::move(reply_);
  }

 private:
  std::string converse() {
    for (int turns = 0;; ++turns) {
      exchange_.may_call_tools = turns < attempt_.question.max_tool_turns;
      auto turn = next_turn();
      if (turn.stop == Turn::Stop::refused) stop(FailureKind::bad_answer, "refused to answer");
      if (turn.stop == Turn::Stop::unfinished) stop(FailureKind::bad_answer, "stopped before its answer was complete");
      if (turn.stop == Turn::Stop::cut_off) {
        if (exchange_.max_tokens < wanted_tokens()) throw out_of_money(agent_, attempt_.meter.cap());
        stop(FailureKind::cut_off,
             fmt::format("stopped at its token limit; raise max_output_tokens under [agents.{}]", agent_.name));
      }
      if (turn.calls.empty()) return std::move(turn.text);
      if (!exchange_.may_call_tools || !exchange_.offers_tools()) {
        stop(FailureKind::bad_answer, "called a tool when it had to answer");
      }
      for (std::size_t i = 0; i < turn.calls.size(); ++i) {
        turn.calls[i].result = i < max_calls_per_turn ? tool_result(attempt_.question, turn.calls[i])
                                                      : "Error: too many calls in one turn.";
      }
      for (auto& item : turn.echo) exchange_.history.push_back(std::move(item));
      for (auto& item : wire_.results(turn.calls)) exchange_.history.push_back(std::move(item));
    }
  }

  Turn next_turn() {
    for (int tries = 1;; ++tries) {
      exchange_.max_tokens = wanted_tokens();
      auto body = wire_.request(exchange_).dump();
      auto hold = pay_in_advance(body);
      auto response = post(body, hold);
      if (response.ok()) {
        if (auto turn = read_turn(response.body, body.size(), hold)) return std::move(*turn);
        response.status = 0;  // a failure that came after the headers
      }
      hold.settle(0);
      const auto& said = response.error.empty() ? response.body : response.error;
      // Some gateways refuse it for a model that takes it, and it only saves money.
      if (tries < max_tries && exchange_.marks_prefix && text::contains(said, "prompt_cache_breakpoint")) {
        exchange_.marks_prefix = false;
        continue;
      }
      const auto diagnosis = diagnose(agent_, response.status, said, key_fix(agent_, provider_));
      const auto wait = response.retry_after();
      if (!diagnosis.passing || tries == max_tries ||
          (wait && *wait > std::min(longest_retry_wait, attempt_.time_left()))) {
        throw AgentFailure(diagnosis.failure);
      }
      if (wait) {
        std::this_thread::sleep_for(*wait);
      } else {
        sys::back_off(tries - 1, std::chrono::milliseconds(500));
      }
    }
  }

  // Sets aside the most that the request can cost. Where less is left, the answer gets fewer tokens.
  Meter::Hold pay_in_advance(std::string& body) {
    const auto prices = prices_of_request(agent_, std::ssize(body) / 2);
    const double input = static_cast<double>(body.size()) / 2 * std::max(prices.input, prices.cache_write) / 1e6;
    const auto with_output = [&](int tokens) { return input + tokens * prices.output / 1e6; };
    const double most = with_output(wanted_tokens());
    auto hold = attempt_.meter.hold(with_output(std::min(least_max_tokens, wanted_tokens())), most);
    if (!hold) throw out_of_money(agent_, attempt_.meter.cap());
    if (hold->usd() < most) {
      exchange_.max_tokens = static_cast<int>((hold->usd() - input) * 1e6 / prices.output);
      body = wire_.request(exchange_).dump();
    }
    return std::move(*hold);
  }

  http::Response post(const std::string& body, Meter::Hold& hold) {
    const auto time_left = attempt_.time_left();
    if (time_left.count() <= 0 || sys::interrupted()) {
      hold.settle(0);
      throw out_of_time(agent_);
    }
    auto headers = wire_.headers(key_of(agent_, provider_));
    headers.emplace_back("Content-Type: application/json");
    auto response = http::send({.method = "POST",
                                .url = base_url_of(agent_, provider_) + std::string(wire_.path),
                                .headers = std::move(headers),
                                .body = body,
                                .timeout = time_left,
                                .max_bytes = max_answer_bytes});
    reply_.usage += {.requests = 1, .prompt_bytes = static_cast<std::int64_t>(body.size())};
    const bool too_late = response.timed_out && attempt_.time_left().count() <= 1;
    // The vendor may bill an answer that never arrived whole.
    if (too_late || response.sent) charge({.cost_usd = hold.usd()}, hold);
    if (too_late) throw out_of_time(agent_);
    return response;
  }

  // Nothing where the reply reports an error in place of a turn.
  std::optional<Turn> read_turn(const std::string& text, std::size_t request_bytes, Meter::Hold& hold) {
    auto usage = guessed_usage(request_bytes, text.size());
    try {
      const json::Document reply(text, "its reply");
      if (reply["error"].present()) return std::nullopt;
      if (const auto told = wire_.usage(reply.root()); told.output_tokens + told.input_tokens > 0) usage = told;
      auto turn = wire_.turn(reply.root());
      charge(priced(usage, prices_of_request(agent_, prompt_tokens(usage))), hold);
      if (provider_ == Provider::openai_chat) check_prompt_was_read(usage);
      return turn;
    } catch (const Error& error) {
      charge(priced(usage, prices_of_request(agent_, prompt_tokens(usage))), hold);
      stop(FailureKind::bad_answer,
           fmt::format("did not answer in the {} format ({})", name_of(provider_), excerpt(error.what())));
    }
  }

  // Ollama drops much of a prompt that does not fit, and answers as usual. Only its count of tokens tells.
  void check_prompt_was_read(const Usage& usage) const {
    const auto& question = attempt_.question;
    const auto bytes = question.system.size() + question.prefix.size() + question.prompt.size();
    const auto tokens = static_cast<std::size_t>(prompt_tokens(usage));
    if (tokens == 0 || bytes <= tokens * most_bytes_per_token) return;
    stop(FailureKind::misconfigured,
         fmt::format("read only {} tokens of a prompt of {} bytes; raise its server's context length "
                     "(OLLAMA_CONTEXT_LENGTH for Ollama), or lower chunk_tokens under [review]",
                     tokens, bytes));
  }

  void charge(const Usage& usage, Meter::Hold& hold) {
    reply_.usage += usage;
    hold.settle(usage.cost_usd);
  }

  int wanted_tokens() const { return agent_.max_output_tokens.value_or(usual_max_tokens); }

  [[noreturn]] void stop(FailureKind kind, std::string_view what) const {
    throw AgentFailure{kind, fmt::format("{} {}", agent_.name, what)};
  }

  const Attempt& attempt_;
  const AgentConfig& agent_;
  const Provider provider_;
  const Wire& wire_;
  Exchange exchange_;
  Reply reply_;
};

}  // namespace

Reply ask_over_http(const Attempt& attempt) {
  return Conversation(attempt, attempt.agent.provider.value_or(Provider::openai_chat)).run();
}

}  // namespace cs::agents
