#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "agents/access.hpp"
#include "agents/catalog.hpp"
#include "codec/config.hpp"

using namespace cs;
using Catch::Matchers::ContainsSubstring;

namespace {

AgentConfig configured_agent(const std::string& name, const std::string& settings) {
  return parse_config("[agents." + name + "]\n" + settings).agent(AgentName(name));
}

}  // namespace

TEST_CASE("a table changes a default agent or adds one") {
  const auto config = parse_config("[agents.Claude]\nmodel = ' opus '\n[agents.third]\nprovider = 'OpenAI'\n");
  REQUIRE(config.agents.size() == 3);
  CHECK(config.agents[0].model == "opus");
  CHECK(config.agents[0].runtime == Runtime::claude);
  CHECK(config.agents[2].key_env == "OPENAI_API_KEY");
  CHECK_FALSE(config.agents[2].runtime);
}

TEST_CASE("a vendor's key is not given to another endpoint or program unasked") {
  const auto moved =
      configured_agent("codex", "provider = 'openai-chat'\nbase_url = 'http://127.0.0.1:1/v1/'\nmodel = 'm'");
  CHECK(moved.base_url == "http://127.0.0.1:1/v1");
  CHECK(agents::key_variable(moved, Provider::openai_chat).empty());
  CHECK(agents::key_variable(moved, Provider::openai).empty());
  const auto replaced = configured_agent("claude", "command = ['other']");
  CHECK(replaced.key_env.empty());
  CHECK_FALSE(replaced.provider);
}

TEST_CASE("mistakes in an agent's table name their fix") {
  for (const auto& [settings, said] : std::vector<std::pair<std::string, std::string>>{
           {"model = 'm'", "needs a provider"},
           {"provider = 'openai-chat'", "needs a model"},
           {"runtime = 'command'", "together"},
           {"base_url = 'localhost:11434'", "https://"},
           {"provider = 'openai'\nprices = { input = 1 }", "input and output"},
           {"provider = 'openai'\nkey_env = 'GITHUB_TOKEN'", "GitHub credential"},
           {"runtime = 'codex'\nenv = ['gh_pat']", "GitHub credential"},
           {"provider = 'openai'\nmodle = 'm'", "model"}}) {
    CHECK_THROWS_WITH(configured_agent("third", settings), ContainsSubstring(said));
  }
  CHECK_THROWS_WITH(configured_agent("codex", "key_env = 'sk-pasted-dummy'"),
                    ContainsSubstring("never its value") && !ContainsSubstring("sk-pasted"));
}

TEST_CASE("only a listed model, or a dated snapshot of one, has listed prices") {
  const auto output_price = [](const std::string& model) { return agents::prices_of({.model = model}).output; };
  CHECK(output_price("claude-sonnet-4-5-20250929") == output_price("claude-sonnet-4-5"));
  CHECK(output_price("gpt-5-turbo") == output_price("unheard-of"));
  CHECK(output_price("gpt-5.5-pro-2026-04-23") == 180);
  CHECK(output_price("unheard-of") > output_price("claude-fable-5"));
  for (const auto& agent : default_agents()) CHECK(agents::prices_are_known(agent));
}
