#include "standin/telegram/webhooks.hpp"

#include <cctype>

#include "standin/telegram/entities.hpp"

namespace standin {
namespace {

HookMessage read_slack_message(const Json& body) {
  const std::string fallback = body.at("text");
  HookMessage message{.pings = fallback.find("<!") != std::string::npos || fallback.find("<@") != std::string::npos};
  if (body.at("blocks").size() > 50) throw std::invalid_argument("too many blocks");
  for (const Json& block : body.at("blocks")) {
    if (block.at("type") != "rich_text") throw std::invalid_argument("unknown block");
    for (const Json& section : block.at("elements")) {
      if (section.at("type") != "rich_text_section") throw std::invalid_argument("unknown section");
      for (const Json& part : section.at("elements")) {
        const std::string text = part.at(part.at("type") == "link" ? "url" : "text");
        if (text.empty() || utf16_length(text) > 3000) throw std::invalid_argument("bad text length");
        message.text += text;
      }
    }
  }
  return message;
}

// Unescaped marks are markup, which Discord does not show.
HookMessage read_discord_message(const Json& body) {
  const std::string content = body.at("content");
  if (content.empty() || utf16_length(content) > 2000) throw std::invalid_argument("Must be 2000 or fewer in length.");
  const int flags = body.value("flags", 0);
  if ((flags & ~(4 | 4096)) != 0) throw std::invalid_argument("flags cannot be set");
  const bool may_ping = body.value("allowed_mentions", Json()) != Json{{"parse", Json::array()}};
  HookMessage message{.pings = may_ping && content.find('@') != std::string::npos, .quiet = (flags & 4096) != 0};
  for (std::size_t at = 0; at < content.size(); ++at) {
    if (content[at] == '\\' && std::ispunct(static_cast<unsigned char>(content[at + 1])) != 0) {
      message.text += content[++at];
    } else if (std::string_view("*_~`|<>[]").find(content[at]) == std::string_view::npos) {
      message.text += content[at];
    }
  }
  return message;
}

}  // namespace

Webhooks::Webhooks() : server([this](const Request& request) { return handle(request); }) {}

Strings Webhooks::environment() const {
  return {{"SLACK_WEBHOOK_URL", server.url() + slack_path}, {"DISCORD_WEBHOOK_URL", server.url() + discord_path}};
}

Response Webhooks::handle(const Request& request) {
  const std::lock_guard lock(mutex_);
  const bool to_slack = request.path == slack_path;
  if (request.method != "POST" || (!to_slack && request.path != discord_path)) return {404, "no_service"};
  try {
    if (!request.header("content-type").starts_with("application/json")) throw std::invalid_argument("not JSON");
    if (to_slack) {
      slack_.push_back(read_slack_message(request.json()));
      return {200, "ok"};
    }
    discord_.push_back(read_discord_message(request.json()));
    return request.query.contains("wait") ? json_response(200, {{"id", "1"}}) : Response{204};
  } catch (const std::exception& malformed) {
    return to_slack ? Response{400, "invalid_blocks"}
                    : json_response(400, {{"code", 50035}, {"message", malformed.what()}});
  }
}

std::vector<HookMessage> Webhooks::slack() const {
  const std::lock_guard lock(mutex_);
  return slack_;
}

std::vector<HookMessage> Webhooks::discord() const {
  const std::lock_guard lock(mutex_);
  return discord_;
}

}  // namespace standin
