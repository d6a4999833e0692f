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
  CHECK(models.calls()[0].body.contains("max_tokens") == (name == "claude"));
  CHECK_THAT(outcome(ask(agent(name, "effort = 'high'"))),
             StartsWith("misconfigured") && ContainsSubstring("change effort under [agents." + name + "]"));
}

TEST_CASE_METHOD(AgentBench, "tiers choose a Claude model or an OpenAI effort") {
  CHECK_THAT(ask(agent("claude", "model = 'Opus'")).model, StartsWith("claude-opus"));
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
