#include "notify/buttons.hpp"

#include <algorithm>

#include "core/chat.hpp"
#include "core/text.hpp"
#include "sys/crypto.hpp"

namespace cs::notify {
namespace {

struct ButtonFace {
  CommandKind kind;
  std::string_view code;
  std::string_view label;
};

constexpr auto button_faces = std::to_array<ButtonFace>({{CommandKind::approve, "a", "Approve"},
                                                         {CommandKind::rework, "w", "Rework"},
                                                         {CommandKind::hold, "h", "Hold"},
                                                         {CommandKind::reject, "x", "Reject"},
                                                         {CommandKind::merge, "m", "Merge"},
                                                         {CommandKind::resume, "u", "Resume"},
                                                         {CommandKind::review, "v", "Review"}});
constexpr std::size_t buttons_in_row = 3;

// A name may be 140 bytes. Should two tags collide, the commit still tells the repositories apart.
std::string repo_tag(const RepoName& repo) { return sys::sha256_hex(repo.str()).substr(0, 6); }

}  // namespace

json::Value keyboard_of(const Notice& notice, bool receiver) {
  std::vector<std::vector<json::Value>> rows;
  for (const CommandKind kind : notice.buttons) {
    const ButtonFace& face = *std::ranges::find(button_faces, kind, &ButtonFace::kind);
    auto button = json::object({{"text", face.label}});
    if (receiver) {
      const Subject& subject = notice.subject.value();
      button.set("callback_data", fmt::format("{}:{}:{}:{}:{}", face.code, repo_tag(subject.repo), subject.number,
                                              notice.head, notice.commands_seen % 1000));
    } else {
      button.set("url", notice.url);
    }
    if (rows.empty() || rows.back().size() == buttons_in_row) rows.emplace_back();
    rows.back().push_back(std::move(button));
  }
  if (!notice.url.empty())
    rows.emplace_back().push_back(json::object({{"text", "Open on GitHub"}, {"url", notice.url}}));
  return json::object({{"inline_keyboard", rows}});
}

std::optional<Press> read_press(std::string_view data, std::span<const RepoName> served) {
  const auto parts = text::split(data, ':');
  if (parts.size() != 5) return std::nullopt;
  const auto face = std::ranges::find(button_faces, parts[0], &ButtonFace::code);
  const auto repo = std::ranges::find(served, parts[1], repo_tag);
  const auto number = pull_number(parts[2]);
  if (face == button_faces.end() || repo == served.end() || !number) return std::nullopt;
  if (parts[3].size() != 40 || !is_commit_prefix(parts[3])) return std::nullopt;
  return Press{face->kind, {*repo, *number}, parse_sha(parts[3])};
}

}  // namespace cs::notify
