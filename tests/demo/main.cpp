// The whole story on one screen: the real binary and workflows, against stand-ins.
#include <fmt/format.h>
#include <unistd.h>

#include <sstream>

#include "support/shop.hpp"

namespace {

const bool on_terminal = isatty(STDOUT_FILENO) && !std::getenv("NO_COLOR");

std::string styled(const char* code, const std::string& text) {
  return on_terminal ? fmt::format("\033[{}m{}\033[0m", code, text) : text;
}
void chapter(const std::string& title) { fmt::print("\n{}\n\n", styled("1;36", title)); }

void quote(const std::string& text) {
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) fmt::print("    {}\n", line);
  std::fflush(stdout);
}

void require(bool happened, const char* what) {
  if (!happened) throw std::runtime_error(fmt::format("Expected {}", what));
}

void type(const rig::Sandbox& machine, const rig::Args& args, int exit_code = 0) {
  std::string line = "$ countersign";
  for (const std::string& arg : args) line += " " + arg;
  fmt::print("  {}\n", styled("1", line));
  const rig::Result result = machine.run(args, {.env = {{"TERM", "xterm"}}, .terminal = on_terminal}).expect(exit_code);
  quote(result.err + result.out);
}

void review_a_branch(rig::Shop& shop) {
  chapter("1. Two agents review a local branch");
  const rig::Checkout clone = shop.clone();
  clone.branch("cart");
  clone.commit({{"cart.py", rig::Shop::untaxed_cart}}, "Add up the cart");
  type(shop, {"review", "--base", "main"}, 1);
}

void take_an_issue_to_approval(rig::Shop& shop) {
  chapter("2. On GitHub, the maintainer labels an issue agent:claude and goes to bed");
  shop.agents_write({rig::Shop::untaxed_cart, rig::Shop::taxed_cart});
  shop.actions.on_job = [&](const rig::JobRecord& job) {
    fmt::print(
        "  {} {}\n",
        styled("1", fmt::format("Job {}: {}", shop.actions.jobs.size(), job.name.substr(job.name.rfind(' ') + 1))),
        styled("2", "on " + job.event));
    quote(job.result.out + (job.passed ? "" : job.result.err));
    require(job.passed, "the job to pass");
  };
  shop.assign_issue();
  shop.actions.settle();
  require(shop.repo->pulls.contains(2) && shop.repo.pull(2).reviews.size() == 2, "a pull request with two reviews");

  chapter("3. The review that sent it back, as posted on the pull request");
  const standin::gh::Review& review = shop.repo.pull(2).reviews.front();
  const auto as_shown = [](std::string body) {
    for (std::size_t at = 0; (at = body.find("<!--")) != std::string::npos;)
      body.erase(at, body.find_first_not_of('\n', body.find("-->", at) + 3) - at);
    return body.substr(0, body.find("<details"));
  };
  quote(as_shown(review.body));
  for (const auto& comment : review.comments)
    quote(fmt::format("On {}:{}\n{}", comment.path, comment.line, as_shown(comment.body)));
}

void merge_from_the_phone(rig::Shop& shop) {
  chapter("4. In the morning, on Telegram");
  quote(shop.telegram.transcript());
  fmt::print("\n  The maintainer presses Merge.\n\n");
  shop.repo.dispatch("telegram-update", shop.telegram.press(shop.telegram.last(), "Merge"));
  shop.actions.settle();
  require(shop.repo.pull(2).merged() && shop.repo.file("main", "cart.py") == rig::Shop::taxed_cart,
          "the fixed cart on main");
  fmt::print("\n");
  quote(shop.telegram.transcript());
}

}  // namespace

int main() try {
  fmt::print(
      "This is the real countersign binary, run by its real workflows. GitHub and Telegram are local\n"
      "stand-ins, and {}: no key is used, and nothing here shows how well they review.\n",
      styled("1", "the models are scripted"));
  rig::Shop shop(fmt::format("[notify]\ntelegram_users = [{}]\n", standin::Telegram::maintainer));
  shop.use(shop.telegram);

  review_a_branch(shop);
  take_an_issue_to_approval(shop);
  merge_from_the_phone(shop);
  chapter("5. The scores that route the next issue");
  type(shop, {"scores"});
  fmt::print("\nTo review your own repository with real models, see README.md.\n");
} catch (const std::exception& error) {
  fmt::print(stderr, "The demo failed. {}\n", error.what());
  return 1;
}
