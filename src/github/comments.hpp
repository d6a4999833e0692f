// Comments and labels, on issues and pull requests alike. Each comment of ours starts with a hidden
// marker, which also keeps it from being read as a command. A `key` is lower-case letters, digits,
// '-' and ':'.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/pull.hpp"
#include "github/client.hpp"

namespace cs::github {

struct Comment {
  std::int64_t id = 0;
  std::string url;
  std::string body;  // without the marker
};

// Only a comment by our own account counts.
std::optional<Comment> find_comment(Client& client, const Subject& subject, std::string_view key);
// Creates the comment with this key, or updates it in place; no write where it reads so already.
Comment put_comment(Client& client, const Subject& subject, std::string_view key, std::string_view markdown);

// Records a command given in chat, which the next observation shows in `Pull::commands`.
// `command.key` names the delivery, so a repeat posts nothing; `command.by` names the person.
Comment relay_command(Client& client, const Subject& subject, const Command& command);

void add_labels(Client& client, const Subject& subject, const std::vector<std::string>& labels);
void remove_label(Client& client, const Subject& subject, const std::string& label);  // fine where it is absent

}  // namespace cs::github
