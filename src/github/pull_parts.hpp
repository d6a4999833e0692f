// For pulls.cpp: the parts of a Pull that take judgement, each from all pages of its GraphQL nodes.
#pragma once

#include <string>
#include <vector>

#include "codec/json.hpp"
#include "core/pull.hpp"
#include "core/settings/github.hpp"
#include "github/client.hpp"

namespace cs::github {

using Nodes = std::vector<json::View>;

// Fills `checks`, `our_status` and `our_status_text`.
void read_checks(const Nodes& contexts, const Nodes& suites, Pull& pull);

struct Conversation {
  Nodes comments;
  Nodes reviews;
  Nodes label_events;
};
// Fills `receipts`, `commands`, `change_requests` and `merge_label_by`.
void read_conversation(Client& client, const GitHubSettings& settings, const Conversation& conversation, Pull& pull);

}  // namespace cs::github
