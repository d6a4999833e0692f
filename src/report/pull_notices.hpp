// What there is to say about a pull request, from one observation of it.
#pragma once

#include <vector>

#include "core/decide.hpp"
#include "core/outbox.hpp"

namespace cs::report {

// A label rule's tier, else the configured one.
NoticeTier tier_of(const Pull& pull, const State& state, const Config& config);

std::string headline_of(const Pull& pull, const Decision& decision);

// How it stands, with the buttons that make sense: a decision where it waits for a person's answer.
Notice card_of(const Pull& pull, const Decision& decision, const State& state, const Policy& policy);

// What has happened to it, oldest first. Every observation gives an event the same id and time.
std::vector<Notice> progress_of(const Pull& pull, const State& state, const Policy& policy);

// For each issue on which the agents have stopped before there is a pull request.
std::vector<Notice> issue_questions(const State& state, const Config& config, const std::string& server_url);

}  // namespace cs::report
