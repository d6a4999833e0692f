#include "notify/channels.hpp"

#include "codec/outbox.hpp"
#include "core/text.hpp"
#include "notify/telegram.hpp"
#include "notify/webhooks.hpp"
#include "notify/wording.hpp"
#include "sys/console.hpp"
#include "sys/env.hpp"
#include "sys/files.hpp"
#include "sys/secrets.hpp"

namespace cs::notify {
namespace {

std::optional<std::string> missing_webhook(std::string_view variable) {
  const auto url = sys::secret_env(variable);
  // The last part of the path is the secret, and a proxy's error page may quote the path alone.
  if (url) sys::remember_secret(text::split(text::split(*url, '?').front(), '/').back());
  if (url && (url->starts_with("https://") || url->starts_with("http://"))) return std::nullopt;
  return fmt::format("set {} to the webhook's whole URL", variable);
}

}  // namespace

std::optional<std::string> missing_for(Channel channel, const NotifySettings& settings) {
  switch (channel) {
    case Channel::telegram:
      if (!sys::secret_env("TELEGRAM_BOT_TOKEN")) return "set TELEGRAM_BOT_TOKEN";
      if (!sys::env("TELEGRAM_CHAT_ID")) return "set TELEGRAM_CHAT_ID";
      break;
    case Channel::slack:
      return missing_webhook("SLACK_WEBHOOK_URL");
    case Channel::discord:
      return missing_webhook("DISCORD_WEBHOOK_URL");
    case Channel::file:
      if (settings.file.empty()) return "pass --file, or set `file` under [notify]";
      break;
    case Channel::console:
      break;
  }
  return std::nullopt;
}

std::vector<Channel> active_channels(const NotifySettings& settings) {
  auto channels =
      settings.channels.value_or(std::vector{Channel::telegram, Channel::slack, Channel::discord, Channel::file});
  std::erase_if(channels, [&](Channel channel) { return missing_for(channel, settings).has_value(); });
  return channels;
}

void send_notice(Channel channel, const Notice& notice, const NotifySettings& settings) {
  switch (channel) {
    case Channel::telegram:
      Telegram(!settings.telegram_users.empty()).send(notice);
      return;
    case Channel::slack:
      return post_to_slack(sys::secret_env("SLACK_WEBHOOK_URL").value(), notice);
    case Channel::discord:
      return post_to_discord(sys::secret_env("DISCORD_WEBHOOK_URL").value(), notice);
    case Channel::file:
      return sys::append_file(settings.file, sys::redact(notice_json(notice).dump()) + "\n");
    case Channel::console:
      return sys::print_progress(plain_text(notice));
  }
}

}  // namespace cs::notify
