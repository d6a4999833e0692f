// The commands that people type in chat.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "core/ids.hpp"
#include "core/names.hpp"

namespace cs {

enum class ChatVerb {
  help,
  status,
  list,
  pending,
  digest,
  scores,
  reset,
  order,
  review,
  rework,
  approve,
  merge,
  hold,
  resume,
  reject,
  dismiss
};
constexpr auto names(ChatVerb) {
  return std::to_array<std::string_view>({"help", "status", "list", "pending", "digest", "scores", "reset", "do",
                                          "review", "rework", "approve", "merge", "hold", "resume", "reject",
                                          "dismiss"});
}

struct ChatCommand {
  ChatVerb verb = ChatVerb::help;
  std::optional<Subject> subject;
  std::string commit;   // the start of a SHA, in lower case, where one was typed
  std::string finding;  // for dismiss
  std::string text;
};

// The name after the @ in "/status@some_bot"; empty where there is none.
std::string_view addressed_bot(std::string_view message);

// Nothing for a message that is no command. `replied` is the pull request whose message this one
// answers. Throws Error(invalid) with what to type instead.
std::optional<ChatCommand> parse_chat(std::string_view message, std::span<const RepoName> served,
                                      const std::optional<Subject>& replied = std::nullopt);

std::optional<int> pull_number(std::string_view word);
bool is_commit_prefix(std::string_view word);

}  // namespace cs
