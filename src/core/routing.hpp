// Which agent implements an issue, and whether one starts now.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/config.hpp"
#include "core/issue.hpp"
#include "core/leases.hpp"

namespace cs {

inline constexpr int underdog_share = 5;  // every fifth issue goes to the lower scorer

std::string branch_for(int issue, const AgentName& agent);
std::vector<std::string> routing_labels(const Config& config);

// Whether a lower-case label could ask for an agent, whatever the configuration.
bool may_route(std::string_view label);

// What the writers' labels on an issue ask for.
struct RoutingRequest {
  Task task;        // with no assignments
  AgentName agent;  // by its label or a rule; empty: by score. It may be a name that is not configured
};
std::optional<RoutingRequest> routing_request(const Issue& issue, const Config& config);

// What GitHub shows of one agent's branch for the issue.
struct BranchFacts {
  std::optional<Sha> tip;
  int pull = 0;  // open, or opened since the label
  bool open = false;
};

struct RoutingInput {
  Claim claim;  // its id is a prefix for the leases' own
  RoutingRequest request;
  std::vector<AgentName> writers;  // those that are set up, and that another agent can review
  std::map<AgentName, BranchFacts> branches;
};

struct Started {
  Lease lease;
  std::vector<std::string> failures;  // for the prompt
};

struct Routed {
  std::vector<Started> started;
  std::vector<WorkAttempt> pushed;  // their job died after its push
  std::string reason;
  bool stuck = false;  // the issue's readers should be told: it waits, or needs a person
  std::optional<Time> resumes_at;
};

// Records the task, and claims what is due. Repeating it claims nothing more.
Routed route(State& state, const RoutingInput& input, const Config& config, Time now);

// Whether it has its pull requests, or a question in place of one.
bool is_settled(const SubjectRecord& issue);

// An issue that is not among `labelled`, the open ones with a routing label, asks nobody anything.
void drop_moot_questions(State& state, const std::vector<Subject>& labelled);

}  // namespace cs
