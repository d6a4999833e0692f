// The three rounds of a review.
#pragma once

#include <map>
#include <vector>

#include "review/debate.hpp"
#include "steps/review/panel.hpp"

namespace cs::steps {

struct FirstRound {
  std::vector<review::Candidate> candidates;  // checked against the code, and matched across reviewers
  std::map<std::string, std::map<AgentName, std::optional<Recheck>>> rechecks;  // by finding, from those asked
  int files_read = 0;                                                           // in full, by every reviewer
};

// Every reviewer reads every chunk, blind to the others.
FirstRound run_first_round(const ReviewWork& work, Panel& panel);

// Rounds 2 and 3, for the blockers that need them. Returns how many of the two took place.
int run_debate(const ReviewWork& work, Panel& panel, std::vector<review::Candidate>& candidates);

}  // namespace cs::steps
