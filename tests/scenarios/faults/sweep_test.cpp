// Spoils one request of one step, lets the workflows recover, and expects what an undisturbed run leaves.
// COUNTERSIGN_FAULT_TRIALS is how many pairs of request and fault each situation tries, chosen by
// COUNTERSIGN_FAULT_SEED. COUNTERSIGN_FAULT_HANGS=1 adds replies that never come, which take minutes each.
#include <fmt/format.h>

#include <atomic>
#include <catch2/catch_test_macros.hpp>
#include <random>
#include <sstream>
#include <thread>

#include "support/shop.hpp"

namespace {

using rig::Json;
using rig::Shop;
using standin::Request;
using Situation = std::function<standin::gh::Event(Shop&)>;  // sets the scene, and gives the event of the step

struct Mishap {
  std::string name;
  standin::Fault fault;  // for the kinds that are not named below
};
const std::string kill_before = "killed before", kill_after = "killed after", stale_read = "stale read";

std::vector<Mishap> all_mishaps() {
  std::vector<Mishap> all{{kill_before, {.drop = true}},
                          {kill_after},
                          {stale_read},
                          {"500", {.status = 500}},
                          {"502 after acting", {.status = 502, .act = true}},
                          {"429", {.status = 429, .retry_after = 1}},
                          {"cut-off body", {.cut_off = true}},
                          {"no reply after acting", {.drop = true, .act = true}}};
  if (rig::sweep_size("COUNTERSIGN_FAULT_HANGS", 0))
    all.push_back({"timeout after acting", {.hang = true, .act = true}});
  return all;
}

// Requests overlap, so one is named by its kind and by how many of that kind came before it.
std::string kind_of(const Request& request) {
  std::string kind = request.method + " ";
  std::istringstream segments(request.path);
  for (std::string segment; std::getline(segments, segment, '/');) {
    if (!segment.empty()) kind += "/" + (segment.find_first_of("0123456789") == std::string::npos ? segment : "_");
  }
  if (request.path != "/graphql") return kind;
  const std::string query = request.json().value("query", "");
  return kind + " " + query.substr(0, query.find_first_of("({"));
}

std::array<standin::Server*, 3> servers_of(Shop& shop) {
  return {&shop.github.server, &shop.models.server(), &shop.telegram.server};
}

constexpr std::size_t telegram_server = 2;

struct Trial {
  std::size_t server = 0;
  std::string kind;
  int earlier = 0;
  Mishap mishap;
};

void arrange(Shop& shop, const Trial& trial) {
  standin::Server& server = *servers_of(shop).at(trial.server);
  const auto nth = [&trial] {
    return [&trial, seen = std::make_shared<std::atomic<int>>()](const Request& request) {
      return kind_of(request) == trial.kind && (*seen)++ == trial.earlier;
    };
  };
  const auto kill = [&shop] { shop.actions.kill_job(); };
  if (trial.mishap.name == kill_after) return server.once_after(nth(), kill);
  if (trial.mishap.name == kill_before) server.once_before(nth(), kill);
  if (trial.mishap.name != stale_read) return server.inject(nth(), trial.mishap.fault);
  // The read misses the latest write to the API.
  server.before([&shop, match = nth(),
                 past = std::make_shared<standin::gh::Site>(shop.github.snapshot())](const Request& request) {
    const std::lock_guard lock(shop.github.mutex);
    if (standin::is_write(request) && !rig::contains(request.body.substr(0, 200), "countersign/state"))
      *past = shop.github.snapshot();
    if (match(request))
      shop.github.serve_stale(*past, [kind = kind_of(request)](const Request& each) { return kind_of(each) == kind; });
  });
}

Json end_state(Shop& shop) {
  Json state{{"main", rig::git(shop.repo->path, {"rev-list", "--count", "main"})},
             {"cart", shop.repo.file("main", "cart.py").value_or("").substr(0, 70)}};
  for (int number = 1; number <= shop.repo->last_number; ++number) {
    const standin::gh::Issue& item = shop.repo.issue(number);
    Json& shown = state[fmt::format("#{}", number)] = {{"open", item.open()},
                                                       {"labels", std::set(item.labels.begin(), item.labels.end())},
                                                       {"comments", item.comments.size()}};
    if (!shop.repo->pulls.contains(number)) continue;
    const standin::gh::Pull& pull = shop.repo.pull(number);
    shown.update({{"merged", pull.merged()},
                  {"commits", rig::git(shop.repo->path, {"rev-list", "--count", pull.head})},
                  {"status", shop.repo.status(pull.head).value_or(standin::gh::Status{}).state}});
    for (const auto& review : pull.reviews) shown["reviews"].push_back({review.state, review.comments.size()});
  }
  const Json scores = shop.run({"scores", "--format", "json"}).expect().json();
  for (const auto& [agent, score] : scores.at("agents").items()) {
    for (const char* fact : {"builds", "pulls", "breaker"}) state["scores"][agent][fact] = score.value(fact, Json());
  }
  return state;
}

// Every key and token is a planted secret: none may be printed, posted, stored, prompted or handed to an agent.
std::string leaked_secret(Shop& shop) {
  std::string exposed = (std::ostringstream() << shop.actions.jobs).str() + shop.telegram.transcript();
  for (const rig::JobRecord& job : shop.actions.jobs) exposed += job.result.summary;
  exposed += rig::git(shop.repo->path, {"cat-file", "--batch-all-objects", "--batch"});
  for (standin::Server* server : {&shop.github.server, &shop.models.server()}) {
    for (const auto& exchange : server->log()) exposed += exchange.request.target + exchange.request.body;
  }
  for (const char* name : {"ANTHROPIC_API_KEY", "OPENAI_API_KEY"}) {
    if (rig::contains(exposed, shop.env.at(name))) return name;
  }
  exposed += shop.seen_by_agents();
  for (const auto& [token, owner] : shop.github.site.tokens) {
    if (rig::contains(exposed, token)) return "a token of " + owner.login;
  }
  return rig::contains(exposed, standin::Telegram::token) ? "TELEGRAM_BOT_TOKEN" : "";
}

struct Outcome {
  Json state;
  std::string leak, log;
  std::size_t messages = 0;
  std::vector<Trial> requests;  // of the step itself
};

Outcome play(const Situation& situation, const Trial* trial) try {
  Shop shop(fmt::format("[notify]\ntelegram_users = [{}]\n", standin::Telegram::maintainer));
  shop.use(shop.telegram);
  const standin::gh::Event event = situation(shop);
  shop.github.take_events();
  const auto servers = servers_of(shop);
  for (standin::Server* server : servers) server->clear_log();
  if (trial) arrange(shop, *trial);
  shop.actions.deliver(event);

  Outcome outcome;
  for (std::size_t index = 0; index < servers.size(); ++index) {
    standin::Server* server = servers.at(index);
    server->behave();
    std::map<std::string, int> seen;
    for (const auto& exchange : server->log())
      outcome.requests.push_back({index, kind_of(exchange.request), seen[kind_of(exchange.request)]++});
  }
  shop.actions.deliver(event);  // the job is run again
  shop.actions.settle();
  shop.repo.workflow_dispatch();  // and the next reconcile comes round
  shop.actions.settle();
  outcome.state = end_state(shop);
  outcome.messages = shop.telegram.messages().size();
  outcome.leak = leaked_secret(shop);
  outcome.log = (std::ostringstream() << shop.actions.jobs).str();
  return outcome;
} catch (const std::exception& error) {
  return {.log = error.what()};
}

std::vector<Trial> chosen_trials(const std::vector<Trial>& requests) {
  std::vector<Trial> trials;
  for (Trial trial : requests) {
    const bool api_read = trial.kind.starts_with("POST /graphql query") || (trial.kind.starts_with("GET /repos/"));
    for (const Mishap& mishap : all_mishaps()) {
      trial.mishap = mishap;
      if (mishap.name != stale_read || api_read) trials.push_back(trial);
    }
  }
  std::stable_sort(trials.begin(), trials.end(), [](const Trial& a, const Trial& b) { return a.kind < b.kind; });
  std::shuffle(trials.begin(), trials.end(), std::mt19937(rig::sweep_size("COUNTERSIGN_FAULT_SEED", 1)));
  if (const char* only = std::getenv("COUNTERSIGN_FAULT_ONLY")) {
    std::erase_if(trials, [&](const Trial& each) {
      return !rig::contains(fmt::format("{}: {} {}", each.mishap.name, each.kind, each.earlier + 1), only);
    });
  }
  trials.resize(std::min<std::size_t>(trials.size(), rig::sweep_size("COUNTERSIGN_FAULT_TRIALS", 1)));
  return trials;
}

void sweep(const Situation& situation, const std::string& pointer, const Json& wanted) {
  const Outcome expected = play(situation, nullptr);
  {
    INFO(expected.log << expected.state);
    REQUIRE(expected.state.is_object());
    REQUIRE(expected.state.value(Json::json_pointer(pointer), Json()) == wanted);
    CHECK(expected.leak == "");
  }
  const std::vector<Trial> trials = chosen_trials(expected.requests);
  std::vector<Outcome> outcomes(trials.size());
  fmt::print("{} trials over {} requests\n", trials.size(), expected.requests.size());
  {
    std::atomic<std::size_t> next = 0;
    std::vector<std::jthread> workers;  // trials spend their time waiting to retry
    for (int i = rig::sweep_size("COUNTERSIGN_FAULT_THREADS", 3); i > 0; --i) {
      workers.emplace_back([&] {
        for (std::size_t at = 0; (at = next++) < trials.size();) outcomes[at] = play(situation, &trials[at]);
      });
    }
  }
  for (std::size_t at = 0; at < trials.size(); ++at) {
    INFO((trials.size() <= 3 || outcomes[at].state.is_null() ? outcomes[at].log
                                                             : "COUNTERSIGN_FAULT_ONLY shows the jobs"));
    INFO("Trial: " << trials[at].mishap.name << ": " << trials[at].kind << " " << trials[at].earlier + 1);
    CHECK(Json::diff(expected.state, outcomes[at].state).dump() == "[]");
    CHECK(outcomes[at].leak == "");
    // Telegram cannot be asked what it holds, so a message whose fate is unknown may be sent again.
    const bool in_doubt = trials[at].mishap.name.starts_with("killed") || trials[at].server == telegram_server;
    CHECK(outcomes[at].messages <= expected.messages + in_doubt);
  }
}

// Delivers this event and no other.
standin::gh::Event run_alone(Shop& shop, const standin::gh::Event& event) {
  shop.github.take_events();
  shop.actions.deliver(event);
  return event;
}

}  // namespace

TEST_CASE("faults while reviewing") {
  sweep([](Shop& shop) { return shop.open_cart_pull(Shop::untaxed_cart); }, "/#1/reviews",
        Json::parse(R"([["COMMENTED", 1]])"));
}

TEST_CASE("faults while merging") {
  sweep(
      [](Shop& shop) {
        shop.repo.label(run_alone(shop, shop.open_cart_pull(Shop::taxed_cart)).number, "auto-merge-when-ready");
        return shop.repo.pass_ci(1);
      },
      "/#1/merged", true);
}

TEST_CASE("faults while implementing an issue") {
  sweep([](Shop& shop) { return shop.assign_issue(); }, "/#2/status", "success");
}

TEST_CASE("faults while reworking") {
  sweep(
      [](Shop& shop) {
        shop.agents_write({Shop::untaxed_cart, Shop::taxed_cart});
        run_alone(shop, shop.assign_issue());
        run_alone(shop, shop.github.last_event("pull_request", "opened"));
        return shop.repo.fail_ci(2);
      },
      "/#2/status", "success");
}

TEST_CASE("faults while writing the daily summary") {
  sweep([](Shop& shop) { return shop.repo.schedule(); }, "/#1/open", true);
}

TEST_CASE("faults while taking an order") {
  sweep(
      [](Shop& shop) {
        shop.models.script("", "question",
                           {standin::reply::answer({{"repo", "acme/shop"},
                                                    {"title", "Add up the cart"},
                                                    {"summary", "With tax."},
                                                    {"criteria", {"Tax is included"}}})});
        return shop.repo.dispatch("nl-order-process",
                                  {{"text", "Add up the cart"}, {"via", "chat"}, {"at", "2026-01-01T00:00:00Z"}});
      },
      "/#2/status", "success");
}

TEST_CASE("faults while dismissing a finding") {
  sweep(
      [](Shop& shop) {
        const auto opened = run_alone(shop, shop.open_cart_pull(Shop::untaxed_cart));
        const std::string advice = shop.repo.pull(1).reviews.at(0).comments.at(0).body;
        const std::size_t id = advice.find("/dismiss ") + 9;
        shop.repo.pass_ci(opened.number);
        return shop.repo.comment(1, "/dismiss " + advice.substr(id, advice.find(' ', id) - id) + " Prices include tax");
      },
      "/#1/status", "success");
}

TEST_CASE("faults while obeying a press on Telegram") {
  sweep(
      [](Shop& shop) {
        shop.open_cart_pull(Shop::taxed_cart);
        shop.actions.settle();
        return shop.repo.dispatch("telegram-update", shop.telegram.press(shop.telegram.last(), "Merge"));
      },
      "/#1/merged", true);
}
