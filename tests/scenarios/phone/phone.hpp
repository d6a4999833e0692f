// A World with a Telegram group, in which the maintainer may press and command.
#pragma once

#include <atomic>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include "standin/telegram/telegram.hpp"
#include "standin/telegram/webhooks.hpp"
#include "support/world.hpp"

namespace phone {

using rig::contains;
using rig::Json;
using standin::request_to;
using standin::Telegram;
using Labels = std::vector<std::string>;

inline const std::string awkward_title = "Fix #1 <b>_now_</b> & 🎉 @everyone ::error:: $(id) <!channel> /merge";

inline void script_order_answer(standin::ModelServer& models, const std::string& repository) {
  models.script(
      "", "question",
      {standin::reply::answer({{"repo", repository},
                               {"title", "Export invoices as CSV"},
                               {"summary", "Customers want their invoices in a spreadsheet."},
                               {"criteria", {"The page offers a CSV download", "It has a row for each invoice"}}})});
}

struct Phone : rig::World {
  Telegram telegram;

  explicit Phone(const std::string& more_settings = "") {
    use(telegram);
    configure("[notify]\ntelegram_users = [" + std::to_string(Telegram::maintainer) + "]\n" + more_settings);
  }
  ~Phone() { CHECK(telegram.violations() == Labels{}); }

  // Reviewed and green; gives its number.
  int reviewed(const standin::NewPull& pull = {}) {
    const auto opened = repo.open_pull(pull);
    repo.pass_ci(opened.number);
    step(opened).expect();
    return opened.number;
  }

  void script_dispute() {
    using standin::reply::answer;
    const Json finding{{"path", "src/cart.py"},
                       {"line", 2},
                       {"severity", "blocker"},
                       {"title", "Prices may be None"},
                       {"body", "sum() fails on None."}};
    models.script("claude", "findings", {answer({{"findings", {finding}}})});
    models.script(
        "codex", "rulings",
        {answer({{"rulings", {{{"number", 1}, {"ruling", "reject"}, {"argument", "Callers filter them."}}}}})});
    models.script("claude", "replies",
                  {answer({{"replies", {{{"number", 1}, {"decision", "keep"}, {"argument", "Not all do."}}}}})});
  }

  rig::Result drain(const rig::Args& flags = {}) {
    rig::Args args{"telegram"};
    args.insert(args.end(), flags.begin(), flags.end());
    return run(args).expect();
  }
  std::string ask(const std::string& text) {
    telegram.say(text);
    drain();
    return telegram.last().text;
  }
  rig::Result relay(const Json& update) { return step(repo.dispatch("telegram-update", update)).expect(); }

  // Runs the event's job, and kills it once `server` has acted on such a request.
  void die_after(const standin::gh::Event& event, standin::Server& server, const standin::Match& request) {
    const rig::ActionsRun run(*this, event);
    std::atomic<rig::Process*> running = nullptr;
    server.once_after(request, [&] {
      rig::wait_until([&] { return running != nullptr; });
      running.load()->signal();
    });
    rig::Process job(run.command());
    running = &job;
    job.wait().expect(137);
    server.wait_idle();
    run.finish("failure");
  }

  int relayed_commands(int number) const {
    int count = 0;
    for (const auto& comment : repo.issue(number).comments) count += contains(comment.body, "asked in chat");
    return count;
  }

  void script_order(const std::string& repository = "acme/shop") { script_order_answer(models, repository); }
};

}  // namespace phone
