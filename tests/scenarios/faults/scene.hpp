// A shop, with one step in it that a trial may disturb, and what people and schedules do afterwards.
#pragma once

#include "standin/telegram/webhooks.hpp"
#include "support/shop.hpp"

namespace faults {

using rig::Json;

inline const std::set<std::string> back_offs{"unfinished", "outage"};

struct Scene : rig::Shop {
  explicit Scene(const std::string& settings = "");

  // The step is the run that this event starts. Afterwards it is run again, and a reconcile comes round.
  void happens(const std::function<standin::gh::Event()>& cause);
  // The step is a command, which is typed again afterwards.
  void typed(const rig::Args& args);

  rig::Result type(const rig::Args& args);                        // as `run`, but within reach of `kill_job`
  standin::gh::Event run_alone(const standin::gh::Event& event);  // delivers this event and no other
  void wait_out(const std::set<std::string>& members);            // ages the times below these keys of the state
  std::vector<standin::Server*> servers();

  standin::Webhooks webhooks;                                 // unused until `use(webhooks)`
  std::function<void()> act, recover;                         // the step, and what follows it
  std::function<Json()> local_state = [] { return Json(); };  // what the step leaves outside GitHub
  standin::gh::Site earlier;                                  // GitHub before the step's cause, for a stale read
};

struct Situation {
  std::string name;
  std::string settings;
  std::string pointer;  // into the end state, to what shows that the step did its work
  Json wanted;
  std::function<void(Scene&)> set;
};
const std::vector<Situation>& situations();

// The posts, commits, merges and facts, without what differs from run to run.
Json end_state(Scene& scene);

// Each key or token that is where it should not be, with the place.
std::vector<std::string> leaks(Scene& scene);

}  // namespace faults
