// Seeded mutations of what vendors and CLIs send. COUNTERSIGN_FUZZ sets how many of each sample.
#include <catch2/catch_test_macros.hpp>
#include <cmath>
#include <cstdlib>
#include <random>

#include "agents/cli/runtime.hpp"
#include "agents/http/wire.hpp"

using namespace cs;

namespace {

// Most mutations swap a whole value, since broken syntax never gets past the JSON parser.
std::string mutated_reply(std::string text, std::mt19937& random) {
  static const std::vector<std::string> values = {
      "null", "true", "-1", "1e308", "-1e308", "18446744073709551615", "0.5",
      "\"\"", "[]",   "{}", "[{}]",  "[[7]]",  "\"\\u0000\"",          "\"unexpected status 4\""};
  for (auto edits = 1 + random() % 3; edits > 0 && !text.empty(); --edits) {
    const auto at = random() % text.size();
    const auto colon = text.find("\":", at);
    const auto choice = random() % 8;
    if (choice == 0) text.resize(at);
    if (choice == 1) text[at] = static_cast<char>(random());
    if (choice == 2) text.erase(at, random() % 20);
    if (choice == 3) text.insert(at, std::string(random() % 200, '['));
    if (choice > 3 && colon != std::string::npos)
      text.insert(colon + 2, values[random() % values.size()] + ",\"old\":");
  }
  return text;
}

void for_mutations(const std::string& sample, const std::function<void(const std::string&)>& check) {
  const char* wanted = std::getenv("COUNTERSIGN_FUZZ");
  std::mt19937 random(1);
  for (int left = wanted == nullptr ? 400 : std::atoi(wanted); left > 0; --left) {
    const auto text = mutated_reply(sample, random);
    INFO(text);
    check(text);
  }
}

bool is_sane_usage(const Usage& usage) {
  return std::min({usage.input_tokens, usage.cache_read_tokens, usage.cache_write_tokens, usage.output_tokens}) >= 0 &&
         usage.cost_usd >= 0 && std::isfinite(usage.cost_usd);
}

}  // namespace

TEST_CASE("a damaged reply from a vendor is read or refused") {
  const std::vector<std::pair<Provider, std::string>> samples = {
      {Provider::anthropic,
       R"({"stop_reason":"tool_use","content":[{"type":"text","text":"a"},{"type":"tool_use","id":"1","name":"n",)"
       R"("input":{"path":"p"}}],"usage":{"input_tokens":9,"cache_read_input_tokens":2,"output_tokens":3}})"},
      {Provider::openai,
       R"({"status":"completed","output":[{"type":"reasoning","encrypted_content":"e"},{"type":"function_call",)"
       R"("call_id":"1","name":"n","arguments":"{}"},{"type":"message","content":[{"text":"a"}]}],)"
       R"("usage":{"input_tokens":9,"input_tokens_details":{"cached_tokens":2},"output_tokens":3}})"},
      {Provider::openai_chat,
       R"({"choices":[{"finish_reason":"tool_calls","message":{"content":"a","tool_calls":[{"id":"1","function":)"
       R"({"name":"n","arguments":"{}"}}]}}],"usage":{"prompt_tokens":9,"completion_tokens":3}})"}};
  const auto agent = default_agents().front();
  for (const auto& sample : samples) {
    const auto& wire = agents::wire_for(sample.first);
    int read = 0;
    int refused = 0;
    for_mutations(sample.second, [&](const std::string& text) {
      CHECK(agents::diagnose(agent, 400, text, "").failure.message.size() < 1000);
      try {
        const json::Document reply(text, "the reply");
        CHECK(is_sane_usage(wire.usage(reply.root())));
        const auto turn = wire.turn(reply.root());
        CHECK(turn.calls.empty() == turn.echo.empty());
        ++read;
      } catch (const Error&) {
        ++refused;
      }
    });
    CHECK(read > 0);
    CHECK(refused > 0);
  }
}

TEST_CASE("damaged output from a CLI never throws, and never passes after a bad exit") {
  const auto agent = default_agents().front();
  const agents::CliRun run{.agent = agent, .schema = "{}", .max_cost = 1};
  const std::string claude_usage =
      R"("total_cost_usd":0.1,"num_turns":2,"usage":{"input_tokens":9,"output_tokens":3}})";
  const std::vector<std::pair<decltype(&agents::read_claude_output), std::string>> samples = {
      {agents::read_claude_output,
       R"({"subtype":"success","is_error":false,"structured_output":{"a":1},)" + claude_usage},
      {agents::read_claude_output,
       R"({"subtype":"success","is_error":true,"api_error_status":429,"result":"a","errors":["b"],)" + claude_usage},
      {agents::read_codex_output, R"({"type":"item.completed","item":{"type":"agent_message","text":"{}"}}
{"type":"turn.completed","usage":{"input_tokens":9,"cached_input_tokens":2,"output_tokens":3}})"},
      {agents::read_codex_output, R"({"type":"error","message":"a"}
{"type":"turn.failed","error":{"message":"unexpected status 401 Unauthorized"}})"}};
  for (const auto& sample : samples) {
    for_mutations(sample.second, [&](const std::string& text) {
      const auto reply = sample.first(run, {.output = text});
      CHECK(is_sane_usage(reply.usage));
      CHECK((!reply.failure || reply.text.empty()));
      CHECK(sample.first(run, {.code = 1, .output = text}).failure);
    });
  }
}
