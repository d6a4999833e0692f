#pragma once

#include <fmt/format.h>

#include <catch2/catch_test_macros.hpp>

#include "support/world.hpp"

namespace reply = standin::reply;
using rig::contains;
using rig::Json;
using standin::request_to;

inline const std::string merge_label = "auto-merge-when-ready";
inline const std::string good_cart = "echo 'return total' > cart.py";

// One order, taken through its jobs as rework-auto.yml does it.
struct Order {
  rig::ActionsRun run;
  Json order;
  rig::Path briefs;
  rig::Path upload;
  std::string digest;

  std::string lease() const { return order["lease"]; }
  rig::Path result_file() const { return upload / (lease() + ".result.json"); }
  rig::Result work(rig::Env env = {});
  rig::Command publish_command(rig::Env env = {}) const;
  rig::Result publish(rig::Env env = {}) const;
  void forge(const std::function<void(Json&)>& edit);  // as a job that its agent has taken over could
};

// A repository where agents write. They are shell commands, unless the real CLIs are asked for.
class Workshop : public rig::World {
 public:
  enum class Agents { scripts, real_clis };
  explicit Workshop(const std::string& settings = "", Agents agents = Agents::scripts);

  // One command for each run of the agent; the last repeats.
  void writes(const std::string& agent, const std::vector<std::string>& commands);
  std::vector<std::string> prompts(const std::string& agent) const;

  standin::gh::Event labelled_issue(const std::vector<std::string>& labels = {"agent:claude"});
  void ci_fails_while(const std::string& marker);  // cart.py holds it
  void review_blocks(const std::string& marker);   // a line that holds it

  std::vector<Order> claim(const standin::gh::Event& event);  // the step job alone
  Order claim_one(const standin::gh::Event& event);
  void carry_out(Order& order);
  void settle();      // runs whatever the events start, until there are none
  int agents_pull();  // an issue taken as far as its pull request, whose events are not yet delivered

  Json record(int number) const { return state()["repos"]["acme/shop"]["subjects"][std::to_string(number)]; }
  Json explain(int number) const;
  std::string comments(int number) const;
  int commits_on(const std::string& branch) const;

  int orders_carried_out = 0;

 private:
  Agents agents_;
};
