#include "support/shop.hpp"

#include <fmt/format.h>

namespace rig {
namespace {

const std::string untaxed_line = "    return sum(item.price for item in items)";
const std::string taxed_line = "    return sum(item.price * (1 + item.tax) for item in items)";

standin::ModelReply review_cart(const standin::ModelCall& call) {
  if (call.mentions(taxed_line) || !call.mentions(untaxed_line)) return standin::reply::answer();
  const Json finding{{"path", "cart.py"},
                     {"line", 2},
                     {"quote", untaxed_line},
                     {"severity", "blocker"},
                     {"title", "The total leaves out tax"},
                     {"suggestion", taxed_line},
                     {"body", "An item priced 100 with 20% tax is charged 100, where 120 is due."}};
  return standin::reply::answer({{"findings", Json::array({finding})}});
}

}  // namespace

const std::string Shop::untaxed_cart = "def total(items):\n" + untaxed_line + "\n";
const std::string Shop::taxed_cart = "def total(items):\n" + taxed_line + "\n";

Shop::Shop(const std::string& settings) : actions(*this) {
  use_pat();
  install("scripted-agent", fmt::format(R"(#!/bin/sh
turn=$(ls {0} | grep -c seen)
{{ env; echo "$@"; cat; }} > {0}/seen.$turn
echo '{{"cost_usd": 0.05}}' > $COUNTERSIGN_USAGE_FILE
if [ -f {0}/cart.$turn ]; then cat {0}/cart.$turn; else cat {0}/cart.last; echo "# Attempt $turn"; fi > cart.py
)",
                                        (dir / "agent").string()));
  agents_write({taxed_cart});
  configure(settings + R"(
[agents.claude]
provider = "anthropic"
command = ["scripted-agent"]
timeout_minutes = 2

[agents.codex]
provider = "openai"
command = ["scripted-agent"]
timeout_minutes = 2
)");
  models.script_with("", "findings", review_cart);
  actions.slow_ci = [](const std::string&) { return standin::gh::Job{}; };
  github.take_events();
}

void Shop::agents_write(const std::vector<std::string>& carts) {
  for (std::size_t turn = 0; turn < carts.size(); ++turn)
    write_file(dir / fmt::format("agent/cart.{}", turn), carts[turn]);
  write_file(dir / "agent/cart.last", carts.back());
}

standin::gh::Event Shop::assign_issue() {
  return repo.label(repo.open_issue({.body = "Show what the customer pays, with tax."}).number, "agent:claude");
}

standin::gh::Event Shop::open_cart_pull(const std::string& cart) {
  return repo.open_pull({.files = {{"cart.py", cart}}});
}

std::string Shop::seen_by_agents() const {
  std::string seen;
  for (const auto& entry : std::filesystem::directory_iterator(dir / "agent")) {
    if (entry.path().stem() == "seen") seen += read_file(entry.path());
  }
  return seen;
}

}  // namespace rig
