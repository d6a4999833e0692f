// A small project with its workflows installed and agents that write, for the demo and for stories
// that run from an issue to a merge. The reviewers object to a cart that leaves out tax.
#pragma once

#include "standin/telegram/telegram.hpp"
#include "support/actions/actions.hpp"

namespace rig {

class Shop : public World {
 public:
  static const std::string untaxed_cart, taxed_cart;  // for cart.py

  explicit Shop(const std::string& settings = "");

  // What the agents put in cart.py on each run, in order; the last repeats, with a comment that differs.
  void agents_write(const std::vector<std::string>& carts);
  standin::gh::Event assign_issue();  // to claude
  standin::gh::Event open_cart_pull(const std::string& cart);
  std::string seen_by_agents() const;  // the environment and the prompt of every run

  standin::Telegram telegram;  // unused until `use(telegram)`
  Actions actions;
};

}  // namespace rig
