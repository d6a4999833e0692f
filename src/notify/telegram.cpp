#include "notify/telegram.hpp"

#include <cctype>

#include "core/markdown.hpp"
#include "core/text.hpp"
#include "notify/buttons.hpp"
#include "notify/exchange.hpp"
#include "notify/wording.hpp"
#include "sys/crypto.hpp"
#include "sys/env.hpp"
#include "sys/secrets.hpp"

namespace cs::notify {
namespace {

// With the heading, under 4,096 UTF-16 units, as no character has more of those than of bytes.
constexpr std::size_t telegram_details = 3700;

// Telegram keeps 100 entities of a message, and each word in code can also split the bold around it.
constexpr std::size_t most_words_in_code = 30;

// Whether Telegram would make a mention, a command or a link of it.
bool comes_alive(std::string_view word) {
  for (std::size_t at = 0; at + 1 < word.size(); ++at) {
    if (word[at] == '/' && (at == 0 || std::isalnum(static_cast<unsigned char>(word[at - 1])) == 0)) return true;
  }
  return text::contains(word, "@");
}

// Such words stay text in code, which cannot be bold.
std::string telegram_html(std::string_view plain, bool bold) {
  std::string html;
  std::string run;
  const auto end_run = [&] {
    if (!run.empty()) html += bold ? "<b>" + run + "</b>" : run;
    run.clear();
  };
  for (std::size_t in_code = 0; !plain.empty();) {
    std::string_view word = plain.substr(0, std::max<std::size_t>(1, plain.find_first_of(" \n\t")));
    if (comes_alive(word)) {
      if (++in_code == most_words_in_code) word = plain;
      end_run();
      html += "<code>" + markdown::html(word) + "</code>";
    } else {
      run += markdown::html(word);
    }
    plain.remove_prefix(word.size());
  }
  end_run();
  return html;
}

struct BotRefusal {
  std::string description;
  std::int64_t new_chat = 0;  // where a group has become a supergroup
};

BotRefusal read_bot_refusal(const http::Response& response) {
  try {
    const json::Document reply(response.body, "Telegram's reply");
    return {reply["description"].str(), reply["parameters"]["migrate_to_chat_id"].integer_or(0)};
  } catch (const Error&) {
    return {response.body};  // a proxy's page
  }
}

[[noreturn]] void fail_telegram(const http::Response& response) {
  const auto [detail, new_chat] = read_bot_refusal(response);
  if (new_chat != 0) {
    fail(ErrorKind::denied, "the Telegram group has become a supergroup; set TELEGRAM_CHAT_ID to {}", new_chat);
  }
  if (response.status == 403 || text::contains(detail, "chat not found") || text::contains(detail, "rights") ||
      text::contains(detail, "no write access")) {
    fail(ErrorKind::denied,
         "Telegram refused the chat ({}); check TELEGRAM_CHAT_ID, let the bot post there, and send it /start",
         text::clip(text::one_line(sys::redact(detail)), 200));
  }
  fail_exchange("Telegram", "TELEGRAM_BOT_TOKEN", response, detail);
}

}  // namespace

Update read_update(const json::View& view) {
  const auto press = view["callback_query"];
  const auto message = press.present() ? press["message"] : view["message"];
  Update update{.id = view["update_id"].integer(),
                .user = (press.present() ? press : message)["from"]["id"].integer_or(0),
                .chat = message["chat"]["id"].integer_or(0),
                .chat_name = "@" + message["chat"]["username"].str_or(),
                .message_id = message["message_id"].integer_or(0),
                .reply_to = message["reply_to_message"]["message_id"].integer_or(0),
                .written_at = Time(Seconds(message["date"].integer_or(0))),
                .press_id = press["id"].str_or()};
  // A forwarded message is someone else's words.
  if (press.present() || !message["forward_origin"].present()) {
    update.text = press.present() ? press["data"].str_or() : message["text"].str_or();
  }
  return update;
}

std::string chat_tag() {
  const std::string token = sys::secret_env("TELEGRAM_BOT_TOKEN").value_or("");
  const std::string bot = token.substr(0, token.find(':'));
  return sys::sha256_hex(bot + " " + sys::env("TELEGRAM_CHAT_ID").value_or("")).substr(0, 8);
}

Telegram::Telegram(bool receiver) : chat_(sys::env("TELEGRAM_CHAT_ID").value_or("")), receiver_(receiver) {
  const auto token = sys::secret_env("TELEGRAM_BOT_TOKEN");
  if (!token) fail(ErrorKind::invalid, "TELEGRAM_BOT_TOKEN is not set; @BotFather on Telegram gives you one");
  base_url_ = fmt::format("{}/bot{}/", sys::env_url("TELEGRAM_API_URL", "https://api.telegram.org"), *token);
}

bool Telegram::is_notice_chat(const Update& update) const {
  return std::to_string(update.chat) == chat_ || text::iequals(update.chat_name, chat_);
}

http::Response Telegram::attempt(std::string_view method, const json::Value& body, Seconds wait) const {
  return post_json(base_url_ + std::string(method), body, wait + Seconds(15));
}

json::Document Telegram::call(std::string_view method, const json::Value& body, Seconds wait) const {
  const auto response = attempt(method, body, wait);
  if (!response.ok()) fail_telegram(response);
  return {response.body, "Telegram's reply"};
}

json::Value Telegram::message(const std::string& chat, const Notice& notice) const {
  std::string html = telegram_html(heading_of(notice), true);
  const std::string details = details_of(notice, telegram_details);
  if (!details.empty()) html += "\n" + telegram_html(details, false);
  return json::object({{"chat_id", chat},
                       {"text", html},
                       {"parse_mode", "HTML"},
                       {"link_preview_options", json::object({{"is_disabled", true}})},
                       {"reply_markup", keyboard_of(notice, receiver_)}});
}

std::int64_t Telegram::send(const Notice& notice) const {
  return call("sendMessage",
              message(chat_, notice).set("disable_notification", !notice.is_loud()))["result"]["message_id"]
      .integer();
}

void Telegram::reply(const Update& to, const Notice& notice) const {
  auto parent = json::object({{"message_id", to.message_id}, {"allow_sending_without_reply", true}});
  call("sendMessage", message(std::to_string(to.chat), notice)
                          .set("disable_notification", true)
                          .set("reply_parameters", std::move(parent)));
}

std::int64_t Telegram::show_card(const Notice& notice, std::int64_t message_id) const {
  if (message_id == 0) return send(notice);
  if (notice.kind == NoticeKind::decision) {
    const std::int64_t replacement = send(notice);
    // After 48 hours a message can no longer be deleted, but it can still be emptied.
    if (!attempt("deleteMessage", json::object({{"chat_id", chat_}, {"message_id", message_id}})).ok()) {
      attempt("editMessageText",
              message(chat_, {.title = notice.title, .body = "Continued below."}).set("message_id", message_id));
    }
    return replacement;
  }
  const auto response = attempt("editMessageText", message(chat_, notice).set("message_id", message_id));
  if (response.ok()) return message_id;
  if (response.status != 400) fail_telegram(response);
  // A message that is gone or cannot be edited has many wordings.
  return text::contains(read_bot_refusal(response).description, "message is not modified") ? message_id : send(notice);
}

std::vector<Update> Telegram::updates(std::int64_t offset, Seconds wait) const {
  const auto reply = call("getUpdates",
                          json::object({{"offset", offset},
                                        {"timeout", wait.count()},
                                        {"allowed_updates", json::array({"message", "callback_query"})}}),
                          wait);
  std::vector<Update> updates;
  for (const auto& item : reply["result"].items()) updates.push_back(read_update(item));
  return updates;
}

bool Telegram::acknowledge(const Update& press, const std::string& text) const {
  return attempt("answerCallbackQuery",
                 json::object({{"callback_query_id", press.press_id}, {"text", text::clip(text, 200)}}))
      .ok();
}

std::string Telegram::bot_name() const { return call("getMe", json::object())["result"]["username"].str(); }

}  // namespace cs::notify
