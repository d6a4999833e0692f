#include <atomic>
#include <catch2/catch_approx.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "agents/checkup.hpp"
#include "bench.hpp"
#include "sys/parallel.hpp"

using Catch::Matchers::ContainsSubstring;
using Catch::Matchers::StartsWith;

namespace {

cs::agents::Tool file_tool() {
  return {
      "read_file", "Reads a file",
      R"({"type":"object","properties":{"path":{"type":"string"}},"required":["path"],"additionalProperties":false})",
      [](const cs::json::View& arguments) { return "content of " + arguments["path"].str(); }};
}

}  // namespace

TEST_CASE_METHOD(AgentBench, "each wire format carries a question, tool calls and the answer") {
  const std::string name = GENERATE("claude", "codex", "local");
  question.tools = {file_tool()};
  question.prefix = "Latin-1 \xE9 and a NUL" + std::string(1, '\0');
  models.script(name, "findings",
                {reply::tool("read_file", {{"path", "a.py"}}), reply::tool("read_file", {{"path", 7}}),
                 reply::tool("run_shell", {{"path", "a.py"}}), reply::answer({{"findings", {"one"}}})});
  const auto answer = ask(agent(name));
  REQUIRE(outcome(answer) == "ok");
  CHECK(answer.json == R"({"findings":["one"]})");
  CHECK(answer.usage.requests == 4);
  CHECK(meter.spent() == Catch::Approx(answer.usage.cost_usd));
  const auto last = models.calls().back();
  CHECK(last.mentions("You review code."));
  CHECK(last.mentions("What is wrong?"));
  REQUIRE(last.tool_results.size() == 3);
  CHECK(last.tool_results[0] == "content of a.py");
  CHECK_THAT(last.tool_results[1], StartsWith("Error") && ContainsSubstring("path"));
  CHECK_THAT(last.tool_results[2], StartsWith("Error"));
}

TEST_CASE_METHOD(AgentBench, "a model that keeps calling tools has to answer in the end") {
  const std::string name = GENERATE("claude", "codex", "local");
  question.tools = {file_tool()};
  question.max_tool_turns = 2;
  const bool obeys = GENERATE(true, false);
  models.script_with(name, "", [&](const standin::ModelCall& call) {
    return obeys && call.tools.empty() ? reply::answer() : reply::tool("read_file", {{"path", "a.py"}});
  });
  CHECK_THAT(outcome(ask(agent(name))), StartsWith(obeys ? "ok" : "bad-answer"));
  CHECK(models.calls().size() == (obeys ? 3 : 6));
}

TEST_CASE_METHOD(AgentBench, "an answer to a prompt that the server cut short never passes") {
  models.script("", "",
                {reply::raw(200, R"({"choices":[{"finish_reason":"stop","message":{"content":"{\"findings\":[]}"}}],)"
                                 R"("usage":{"prompt_tokens":1}})")});
  CHECK_THAT(outcome(ask(agent("local"))), StartsWith("misconfigured"));
}

TEST_CASE_METHOD(AgentBench, "a prompt that shrinks as tool results are added was cut") {
  question.tools = {file_tool()};
  models.script("", "", {reply::tool("read_file", {{"path", "a.py"}}), reply::answer()});
  std::atomic<int> tokens = 8000;
  models.server().after([&](const standin::Request&, standin::Response& response) {
    auto body = rig::Json::parse(response.body);
    body["usage"]["prompt_tokens"] = tokens.exchange(3000);
    response.body = body.dump();
  });
  CHECK_THAT(outcome(ask(agent("local"))), StartsWith("misconfigured") && ContainsSubstring("only 3000 tokens"));
}

TEST_CASE_METHOD(AgentBench, "an answer in two parts is joined, and of two answers neither is taken") {
  const std::string name = GENERATE("claude", "codex");
  const auto in_parts = [&](const std::string& first, const std::string& second) {
    const auto message = [](const std::string& text) {
      return rig::Json{{"type", "message"}, {"content", {{{"type", "output_text"}, {"text", text}}}}};
    };
    const rig::Json body =
        name == "claude"
            ? rig::Json{{"stop_reason", "end_turn"},
                        {"content", {{{"type", "text"}, {"text", first}}, {{"type", "text"}, {"text", second}}}}}
            : rig::Json{{"status", "completed"}, {"output", {message(first), message(second)}}};
    models.script("", "", {reply::raw(200, body.dump())});
    return ask(agent(name));
  };
  CHECK(in_parts(R"({"findings":)", R"(["one"]})").json == R"({"findings":["one"]})");
  CHECK_THAT(outcome(in_parts(R"({"findings":["one"]})", R"({"findings":[]})")), StartsWith("bad-answer"));
}

TEST_CASE_METHOD(AgentBench, "a gateway that refuses cache breakpoints is asked without them") {
  models.script_with("", "", [](const standin::ModelCall& call) {
    return rig::contains(call.body.dump(), "prompt_cache_breakpoint")
               ? reply::error(400, "prompt_cache_breakpoint is not supported on this model")
               : reply::answer();
  });
  CHECK(outcome(ask(agent("codex"))) == "ok");
  CHECK(models.calls().size() == 2);
  models.script("", "", {reply::error(400, "prompt_cache_breakpoint is not supported on this model")});
  CHECK(ask(agent("codex")).usage.requests == 2);
}

TEST_CASE_METHOD(AgentBench,
                 "a chat request always limits its reply, under the name and in the range that the server takes") {
  auto config = agent("local");
  SECTION("by the model's name") {
    for (const auto& [model, limit] : {std::pair{"small", "max_tokens"},
                                       {"olmo-3", "max_tokens"},
                                       {"o3", "max_completion_tokens"},
                                       {"o4-mini", "max_completion_tokens"},
                                       {"gpt-5.5", "max_completion_tokens"},
                                       {"gpt-6-sol", "max_completion_tokens"}}) {
      config.model = model;
      CHECK(ask(config).usage.requests == 1);
      CHECK(models.calls().back().body.value(limit, 0) == 16'000);
    }
  }
  SECTION("by a refusal of the name") {
    models.script(
        "", "",
        {reply::error(400, "'max_tokens' is not supported. Use 'max_completion_tokens' instead."), reply::answer()});
    CHECK(outcome(ask(config)) == "ok");
    CHECK(models.calls().back().body.value("max_completion_tokens", 0) == 16'000);
  }
  SECTION("by a refusal of the number, unless the user chose it") {
    models.script_with("", "", [](const standin::ModelCall& call) {
      return call.body.at("max_tokens") > 4096 ? reply::error(400, "max_tokens must be at most 4096") : reply::answer();
    });
    CHECK(outcome(ask(config)) == "ok");
    CHECK(models.calls().back().body.at("max_tokens") == 4000);
    config.max_output_tokens = 8000;
    CHECK_THAT(outcome(ask(config)), ContainsSubstring("change max_output_tokens"));
    models.script("", "", {reply::error(400, "max_tokens is not allowed")});
    CHECK(ask(agent("local")).usage.requests == 4);
  }
}

TEST_CASE_METHOD(AgentBench, "a request that the model may have run is charged, and one that was turned away is not") {
  auto config = agent("claude");
  const auto cost_after = [&](const standin::Fault& fault) {
    models.server().inject(standin::request_to("POST"), fault);
    return ask(config).usage.cost_usd;
  };
  CHECK(cost_after({.drop = true}) > 0.16);  // 16,000 tokens at $10
  CHECK(cost_after({.status = 504, .retry_after = 0}) > 0.16);
  CHECK(cost_after({.status = 529, .retry_after = 0}) < 0.01);
  CHECK(cost_after({.status = 200,
                    .body = R"({"error":{"message":"Lost"},"usage":{"output_tokens":9000}})",
                    .retry_after = 0}) > 0.09);
  CHECK(meter.spent() == Catch::Approx(0.41).margin(0.02));

  config.base_url = standin::Server({}).url();  // closed again at once
  config.timeout = cs::Seconds(1);
  CHECK(ask(config).usage.cost_usd == 0);
}

TEST_CASE_METHOD(AgentBench, "a long prompt and an account's dearer service are charged as the vendors bill them") {
  const auto cost = [&](const std::string& name, const std::string& settings, const rig::Json& fields) {
    models.server().behave();
    models.server().after([fields](const standin::Request&, standin::Response& response) {
      auto body = rig::Json::parse(response.body);
      body.merge_patch(fields);
      response.body = body.dump();
    });
    cs::agents::Meter fresh(5);
    return inside([&] { return cs::agents::ask(agent(name, settings), question, fresh); }).usage.cost_usd;
  };
  const auto of = [](int input) { return rig::Json{{"usage", {{"input_tokens", input}, {"output_tokens", 1000}}}}; };
  CHECK(cost("codex", "model = 'gpt-5.6-sol'", of(272'000)) == Catch::Approx(0.272 * 4 + 0.02));
  CHECK(cost("codex", "model = 'gpt-5.6-sol'", of(300'000)) == Catch::Approx(0.3 * 8 + 0.03));
  CHECK(cost("codex", "model = 'gpt-5.5'", of(300'000)) == Catch::Approx(0.3 * 10 + 0.045));
  CHECK(cost("codex", "prices = { input = 1, output = 0 }", of(300'000)) == Catch::Approx(0.3));
  CHECK(cost("claude", "model = 'claude-sonnet-5'", of(300'000)) == Catch::Approx(0.3 * 2 + 0.01));

  auto fast = of(100'000);
  fast["service_tier"] = "priority";
  CHECK(cost("codex", "model = 'gpt-5.5'", fast) == Catch::Approx(0.1 * 12.5 + 0.075));
  auto us_only = of(100'000);
  us_only["usage"]["inference_geo"] = "us";
  CHECK(cost("claude", "model = 'claude-sonnet-5'", us_only) == Catch::Approx(0.21 * 1.1));
}

TEST_CASE_METHOD(AgentBench, "an unusable answer gets one repair, and never passes") {
  const std::string name = GENERATE("claude", "codex", "local");
  const auto config = agent(name);
  for (const auto& bad : {reply::text(""), reply::refusal(), reply::text("<html>Oops</html>"), reply::thinking_only(),
                          reply::text("No blockers, LGTM"), reply::text(R"({"findings":[)"), reply::text("[]"),
                          reply::text(R"({"findings":"none"})"), reply::raw(200, "<html>Sign in</html>"),
                          reply::raw(200, "{}"), reply::raw(200, ""), reply::unfinished()}) {
    INFO(bad.text);
    models.forget_calls();
    models.script(name, "", {bad});
    const auto failed = ask(config);
    CHECK_THAT(outcome(failed), StartsWith("bad-answer"));
    CHECK(failed.json.empty());
    CHECK(failed.usage.cost_usd > 0);
    REQUIRE(models.calls().size() == 2);
    CHECK(models.calls()[1].mentions("could not be used"));
    models.script(name, "", {bad, reply::answer()});
    CHECK(outcome(ask(config)) == "ok");
  }
}

TEST_CASE_METHOD(AgentBench, "JSON in a code fence needs no repair") {
  models.script("", "", {reply::text("```json\n{\"findings\":[]}\n```\n")});
  CHECK(ask(agent("local")).json == R"({"findings":[]})");
  CHECK(models.calls().size() == 1);
}

TEST_CASE_METHOD(AgentBench, "failures are classified, and only passing ones are retried") {
  const std::string name = GENERATE("claude", "codex", "local");
  const auto config = agent(name);
  struct Row {
    standin::ModelReply reply;
    std::string outcome;
    std::size_t requests;
  };
  for (const auto& row : std::vector<Row>{
           {reply::cut_off(), "cut-off", 1},
           {reply::too_long(), "cut-off", 1},
           {reply::error(413), "cut-off", 1},
           {reply::error(429, "Request too large for this model on tokens per min"), "cut-off", 1},
           {reply::error(429), "unavailable", 5},
           {reply::error(529), "unavailable", 5},
           {reply::raw(502, "<html>Bad gateway</html>").with_header("Retry-After", "0"), "unavailable", 5},
           {reply::raw(200, R"({"error":{"message":"Upstream"}})").with_header("Retry-After", "0"), "unavailable", 5},
           {reply::error(429).with_header("Retry-After", "3600"), "unavailable", 1},
           {reply::quota(), "unavailable: " + name + " is out of quota", 1},
           {reply::error(400, "Your credit balance is too low"), "unavailable: " + name + " is out of quota", 1},
           {reply::error(401), "unavailable: " + name + " has no valid credentials", 1},
           {reply::raw(403, R"({"error":{"message":"Stopped","code":"misalignment_policy_violation"}})"),
            "misconfigured: " + name + " was stopped", 1},
           {reply::raw(200, R"({"status":"failed","error":{"message":"No","code":"bio_policy"}})"), "bad-answer", 2},
           {reply::error(404, "No such model"), "misconfigured", 1}}) {
    models.forget_calls();
    models.script(name, "", {row.reply});
    CHECK_THAT(outcome(ask(config)), StartsWith(row.outcome));
    CHECK(models.calls().size() == row.requests);
  }
}

TEST_CASE_METHOD(AgentBench, "a retry waits as long as it is told to, and survives a cut connection") {
  models.script("", "", {reply::error(429).with_header("Retry-After", "1"), reply::answer()});
  models.server().inject(standin::request_to("POST"), {.cut_off = true}, 1, 1);
  CHECK(outcome(ask(agent("claude"))) == "ok");
  models.server().wait_idle();
  const auto log = models.server().log();
  REQUIRE(log.size() == 3);
  CHECK(meter.spent() > 0.1);  // the reply that was cut counts at its limit
  CHECK(log[1].began - log[0].began >= std::chrono::seconds(1));
}

TEST_CASE_METHOD(AgentBench, "a silent server meets the deadline, and the request counts as spent") {
  models.server().inject(standin::request_to("POST"), {.hang = true});
  question.timeout = cs::Seconds(2);
  const auto answer = ask(agent("codex"));
  CHECK_THAT(outcome(answer), StartsWith("timed-out") && ContainsSubstring("timeout_minutes"));
  CHECK(meter.spent() == answer.usage.cost_usd);
  CHECK((meter.spent() > 0) == (answer.usage.requests > 0));
}

TEST_CASE_METHOD(AgentBench, "optional parameters are sent only when configured, and a refusal names them") {
  const std::string name = GENERATE("claude", "codex", "local");
  models.script_with(name, "", [](const standin::ModelCall& call) {
    return rig::contains(call.body.dump(), "effort") ? reply::error(400, "Unsupported parameter: 'effort'")
                                                     : reply::answer();
  });
  CHECK(outcome(ask(agent(name))) == "ok");
  CHECK_THAT(outcome(ask(agent(name, "effort = 'high'"))),
             StartsWith("misconfigured") && ContainsSubstring("change effort under [agents." + name + "]"));
}

TEST_CASE_METHOD(AgentBench, "tiers choose a Claude model or an OpenAI effort") {
  ask(agent("claude", "model = 'Opus'"));
  CHECK_THAT(models.calls("claude").at(0).model, StartsWith("claude-opus"));
  ask(agent("codex", "model = 'haiku'"));
  ask(agent("codex", "model = 'my-model'"));
  const auto calls = models.calls("codex");
  CHECK(calls.at(0).body.at("reasoning").at("effort") == "low");
  CHECK(calls.at(1).model == "my-model");
  CHECK_FALSE(calls.at(1).body.contains("reasoning"));
}

TEST_CASE_METHOD(AgentBench, "a shared prefix is read from the cache, at the cache's price") {
  const std::string name = GENERATE("claude", "codex");
  const auto config = agent(name, "prices = { input = 2, output = 10, cache_read = 0.2, cache_write = 3 }");
  question.prefix = std::string(40'000, 'x');
  const auto first = ask(config).usage;
  question.prompt = "And what else?";
  const auto second = ask(config).usage;
  CHECK(first.cache_write_tokens >= 10'000);
  CHECK(second.cache_read_tokens >= 10'000);
  CHECK(second.input_tokens < 1'000);
  CHECK(second.cost_usd * 1e6 == Catch::Approx(second.input_tokens * 2 + second.output_tokens * 10 +
                                               second.cache_read_tokens * 0.2 + second.cache_write_tokens * 3));
}

TEST_CASE_METHOD(AgentBench, "concurrent questions stay under the cap, also for a model with unknown prices") {
  const auto config = agent("claude", GENERATE("", "model = 'unheard-of'"));
  models.script_with(
      "", "", [](const standin::ModelCall& call) { return reply::answer().costing(call.body.at("max_tokens")); });
  std::vector<std::string> outcomes(40);
  inside([&] {
    cs::sys::parallel_for(outcomes.size(), 8,
                          [&](std::size_t i) { outcomes[i] = outcome(cs::agents::ask(config, question, meter)); });
  });
  CHECK(meter.spent() <= 5);
  CHECK(meter.spent() > 4.5);
  const auto answered = std::count(outcomes.begin(), outcomes.end(), "ok");
  CHECK(answered == std::ssize(models.calls()));
  CHECK(answered < 40);
  for (const auto& said : outcomes) CHECK((said == "ok" || said.starts_with("over-budget")));
}

TEST_CASE_METHOD(AgentBench, "a key goes only where it was meant to, and into no message") {
  ask(agent("local"));
  CHECK_FALSE(models.calls().at(0).headers.contains("authorization"));

  const auto key = standin::ModelServer::key("local");
  const auto keyed = agent("local", "key_env = 'LOCAL_KEY'");
  CHECK_THAT(outcome(ask(keyed)), StartsWith("misconfigured") && ContainsSubstring("set LOCAL_KEY"));
  box.env["LOCAL_KEY"] = key;
  models.script("", "", {reply::error(401, "Incorrect key " + key)});
  CHECK_THAT(outcome(ask(keyed)), ContainsSubstring("check LOCAL_KEY") && !ContainsSubstring(key));
}

TEST_CASE_METHOD(AgentBench, "a key is checked without a model call") {
  const std::string name = GENERATE("claude", "codex");
  const auto problem = [&] { return inside([&] { return cs::agents::key_problem(agent(name)); }).value_or("none"); };
  CHECK(problem() == "none");
  box.env["ANTHROPIC_API_KEY"] = box.env["OPENAI_API_KEY"] = "a-revoked-dummy-key";
  CHECK_THAT(problem(), ContainsSubstring("_API_KEY"));
  CHECK(models.calls().empty());
}
