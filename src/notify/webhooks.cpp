#include "notify/webhooks.hpp"

#include "core/text.hpp"
#include "notify/exchange.hpp"
#include "notify/wording.hpp"

namespace cs::notify {
namespace {

constexpr std::size_t slack_details = 2500;
constexpr std::size_t discord_content = 2000;
constexpr int discord_no_previews = 1 << 2;
constexpr int discord_no_sound = 1 << 12;

// Slack reads <...> as a mention or a link in `text`, even with mrkdwn off.
std::string slack_escape(std::string_view plain) {
  return text::replace_all(text::replace_all(text::replace_all(plain, "&", "&amp;"), "<", "&lt;"), ">", "&gt;");
}

std::string discord_escape(std::string_view plain) {
  std::string escaped;
  for (const char c : plain) {
    if (std::string_view("\\*_~`|<>[]#-:@").find(c) != std::string_view::npos) escaped += '\\';
    escaped += c;
  }
  return escaped;
}

std::string discord_text(const Notice& notice) {
  const std::string heading = "**" + discord_escape(heading_of(notice)) + "**\n";
  const std::string link = notice.url.empty() ? "" : "\n<" + notice.url + ">";
  const std::size_t room = discord_content - heading.size() - link.size();
  std::string details = discord_escape(details_of(notice, room));
  if (details.size() > room) details = discord_escape(details_of(notice, room / 2));  // escaping at most doubles it
  return heading + details + link;
}

}  // namespace

void post_to_slack(const std::string& webhook, const Notice& notice) {
  // Rich text is the one Slack format that takes text as it is.
  const std::string heading = heading_of(notice);
  auto parts =
      json::array({json::object({{"type", "text"}, {"text", heading}, {"style", json::object({{"bold", true}})}})});
  const std::string details = details_of(notice, slack_details);
  if (!details.empty()) parts.push(json::object({{"type", "text"}, {"text", "\n" + details}}));
  if (!notice.url.empty()) {
    parts.push(json::object({{"type", "text"}, {"text", "\n"}}));
    parts.push(json::object({{"type", "link"}, {"url", notice.url}, {"text", "Open on GitHub"}}));
  }
  auto section = json::object({{"type", "rich_text_section"}, {"elements", std::move(parts)}});
  auto block = json::object({{"type", "rich_text"}, {"elements", json::array({std::move(section)})}});
  const auto response = post_json(webhook, json::object({{"text", slack_escape(heading)},
                                                         {"mrkdwn", false},
                                                         {"unfurl_links", false},
                                                         {"blocks", json::array({std::move(block)})}}));
  if (!response.ok()) fail_exchange("Slack", "SLACK_WEBHOOK_URL", response, response.body);
}

void post_to_discord(const std::string& webhook, const Notice& notice) {
  // Without `wait`, Discord reports success for a message that it did not store.
  const auto response =
      post_json(webhook + (text::contains(webhook, "?") ? "&" : "?") + "wait=true",
                json::object({{"content", discord_text(notice)},
                              {"allowed_mentions", json::object({{"parse", json::array()}})},
                              {"flags", discord_no_previews | (notice.is_loud() ? 0 : discord_no_sound)}}));
  if (!response.ok()) fail_exchange("Discord", "DISCORD_WEBHOOK_URL", response, response.body);
}

}  // namespace cs::notify
