#include "standin/telegram/telegram.hpp"

#include <algorithm>
#include <ctime>

#include "standin/telegram/entities.hpp"

namespace standin {
namespace {

// A refusal that a correct client can meet. std::invalid_argument is one that it cannot.
struct BotRefusal {
  int status;
  std::string description;
  Json parameters;
};

Json bot_error(int status, const std::string& description) {
  return {{"ok", false}, {"error_code", status}, {"description", description}};
}

void allow_bot_keys(const Json& body, const std::set<std::string>& allowed) {
  for (const auto& item : body.items()) {
    if (!allowed.contains(item.key())) throw std::invalid_argument("unknown parameter " + item.key());
  }
}

std::int64_t bot_chat(const Json& body) {
  const Json& given = body.at("chat_id");
  for (const std::int64_t chat : {Telegram::group, Telegram::maintainer, Telegram::stranger}) {
    if (given == chat || given == std::to_string(chat)) return chat;
  }
  if (given == std::to_string(Telegram::upgraded_group)) {
    throw BotRefusal{
        400, "Bad Request: group chat was upgraded to a supergroup chat", {{"migrate_to_chat_id", Telegram::group}}};
  }
  throw BotRefusal{400, "Bad Request: chat not found"};
}

void check_bot_button(const Json& button) {
  allow_bot_keys(button, {"text", "url", "callback_data"});
  if (button.size() != 2 || button.at("text") == "") {
    throw std::invalid_argument("Text buttons are unallowed in the inline keyboard");
  }
  const std::string data = button.value("callback_data", "-");
  if (data.empty() || data.size() > 64) throw std::invalid_argument("BUTTON_DATA_INVALID");
  if (!button.value("url", "http").starts_with("http")) throw std::invalid_argument("BUTTON_URL_INVALID");
}

BotMessage read_bot_message(const Json& body) {
  const std::string source = body.at("text");
  if (source.size() > 1 << 15) throw std::invalid_argument("text is too long");
  if (body.at("parse_mode") != "HTML") throw std::invalid_argument("unsupported parse_mode");
  const ParsedText parsed = parse_telegram_html(source);
  if (parsed.text.find_first_not_of(" \n") == std::string::npos) throw std::invalid_argument("message text is empty");
  if (utf16_length(parsed.text) > 4096) throw std::invalid_argument("message is too long");
  BotMessage message{.chat = bot_chat(body), .text = parsed.text, .live = parsed.live};
  if (body.contains("reply_markup")) message.keyboard = body["reply_markup"].at("inline_keyboard");
  for (const Json& row : message.keyboard) {
    if (!row.is_array() || row.size() > 8) throw std::invalid_argument("expected an Array of InlineKeyboardButton");
    for (const Json& button : row) check_bot_button(button);
  }
  return message;
}

Json chat_json(std::int64_t chat) { return {{"id", chat}, {"type", chat < 0 ? "supergroup" : "private"}}; }
Json person_json(std::int64_t user) { return {{"id", user}, {"is_bot", false}, {"first_name", "Member"}}; }

Json bot_message_json(const BotMessage& message) {
  return {{"message_id", message.id},
          {"date", std::time(nullptr)},
          {"chat", chat_json(message.chat)},
          {"text", message.text}};
}

}  // namespace

std::vector<std::string> BotMessage::labels() const {
  std::vector<std::string> all;
  for (const Json& row : keyboard) {
    for (const Json& one : row) all.push_back(one["text"]);
  }
  return all;
}

Json BotMessage::button(const std::string& label) const {
  for (const Json& row : keyboard) {
    for (const Json& one : row) {
      if (one["text"] == label) return one;
    }
  }
  throw std::runtime_error("no button " + label + " under: " + text);
}

Telegram::Telegram() : server([this](const Request& request) { return handle(request); }) {}

Telegram::~Telegram() {
  const std::lock_guard lock(mutex_);
  closing_ = true;
  changed_.notify_all();
}

Strings Telegram::environment() const {
  return {
      {"TELEGRAM_API_URL", server.url()}, {"TELEGRAM_BOT_TOKEN", token}, {"TELEGRAM_CHAT_ID", std::to_string(group)}};
}

Response Telegram::handle(const Request& request) {
  const std::string prefix = std::string("/bot") + token + "/";
  if (!request.path.starts_with(prefix)) return json_response(401, bot_error(401, "Unauthorized"));
  std::unique_lock lock(mutex_);
  try {
    if (!request.header("content-type").starts_with("application/json") || !request.json().is_object()) {
      throw std::invalid_argument("the body is not a JSON object");
    }
    return json_response(200,
                         {{"ok", true}, {"result", call(request.path.substr(prefix.size()), request.json(), lock)}});
  } catch (const BotRefusal& refusal) {
    Json body = bot_error(refusal.status, refusal.description);
    if (!refusal.parameters.is_null()) body["parameters"] = refusal.parameters;
    return json_response(refusal.status, body);
  } catch (const std::exception& malformed) {
    violations_.emplace_back(malformed.what());
    return json_response(400, bot_error(400, std::string("Bad Request: ") + malformed.what()));
  }
}

std::vector<BotMessage>::iterator Telegram::find(const Json& body, const std::string& purpose) {
  const auto message = std::ranges::find(messages_, body.at("message_id").get<std::int64_t>(), &BotMessage::id);
  if (message == messages_.end() || message->chat != bot_chat(body)) {
    throw BotRefusal{400, "Bad Request: message to " + purpose + " not found"};
  }
  return message;
}

Json Telegram::call(const std::string& method, const Json& body, std::unique_lock<std::mutex>& lock) {
  if (method == "getUpdates") return get_updates(body, lock);
  if (method == "getMe") return {{"id", 123456}, {"is_bot", true}, {"first_name", "Shop"}, {"username", "shop_bot"}};
  if (method == "sendMessage") {
    allow_bot_keys(body, {"chat_id", "text", "parse_mode", "link_preview_options", "reply_markup",
                          "disable_notification", "reply_parameters"});
    BotMessage message = read_bot_message(body);
    message.id = ++last_message_;
    message.buzzed = !body.value("disable_notification", false);
    if (body.contains("reply_parameters")) message.reply_to = body["reply_parameters"].at("message_id");
    buzzes_ += message.buzzed;
    return bot_message_json(messages_.emplace_back(message));
  }
  if (method == "editMessageText") {
    allow_bot_keys(body, {"chat_id", "message_id", "text", "parse_mode", "link_preview_options", "reply_markup"});
    const BotMessage edited = read_bot_message(body);
    BotMessage& message = *find(body, "edit");
    if (message.text == edited.text && message.keyboard == edited.keyboard) {
      throw BotRefusal{400, "Bad Request: message is not modified"};
    }
    message.text = edited.text;
    message.live = edited.live;
    message.keyboard = edited.keyboard;
    ++message.edits;
    return bot_message_json(message);
  }
  if (method == "deleteMessage") {
    allow_bot_keys(body, {"chat_id", "message_id"});
    const auto message = find(body, "delete");
    if (messages_are_old) throw BotRefusal{400, "Bad Request: message can't be deleted"};
    messages_.erase(message);
    return true;
  }
  if (method == "answerCallbackQuery") {
    allow_bot_keys(body, {"callback_query_id", "text", "show_alert"});
    if (utf16_length(body.value("text", "")) > 200) throw std::invalid_argument("MESSAGE_TOO_LONG");
    if (open_presses_.erase(body.at("callback_query_id").get<std::string>()) == 0) {
      throw BotRefusal{400, "Bad Request: query is too old and response timeout expired or query ID is invalid"};
    }
    toasts_.push_back(body.value("text", ""));
    return true;
  }
  throw std::invalid_argument("unknown method " + method);
}

Json Telegram::get_updates(const Json& body, std::unique_lock<std::mutex>& lock) {
  allow_bot_keys(body, {"offset", "limit", "timeout", "allowed_updates"});
  if (has_webhook) {
    throw BotRefusal{409, "Conflict: can't use getUpdates method while webhook is active"};
  }
  const auto offset = body.value("offset", std::int64_t{0});
  while (!updates_.empty() && updates_.front()["update_id"] < offset) updates_.pop_front();

  // A newer poll ends the one that is waiting.
  const int poll = ++polls_;
  changed_.notify_all();
  ++polling_;
  changed_.wait_for(lock, std::chrono::seconds(body.value("timeout", 0)),
                    [&] { return closing_ || polls_ != poll || !updates_.empty(); });
  --polling_;
  if (polls_ != poll) throw BotRefusal{409, "Conflict: terminated by other getUpdates request"};
  Json page = Json::array();
  for (const Json& update : updates_) {
    if (page.size() < body.value("limit", std::size_t{100})) page.push_back(update);
  }
  return page;
}

Json Telegram::queue(const std::string& kind, Json content) {
  changed_.notify_all();
  return updates_.emplace_back(Json{{"update_id", ++last_update_}, {kind, std::move(content)}});
}

Json Telegram::say(const std::string& text, std::int64_t user, const Json& fields) {
  const std::lock_guard lock(mutex_);
  Json message = bot_message_json({.id = ++last_message_, .chat = group, .text = text});
  message["from"] = person_json(user);
  message.update(fields);
  return queue("message", message);
}

Json Telegram::press(const BotMessage& message, const std::string& label, std::int64_t user) {
  const std::lock_guard lock(mutex_);
  const std::string id = "44" + std::to_string(last_update_);
  open_presses_.insert(id);
  return queue("callback_query", {{"id", id},
                                  {"from", person_json(user)},
                                  {"chat_instance", "1"},
                                  {"message", bot_message_json(message)},
                                  {"data", message.button(label).at("callback_data")}});
}

void Telegram::erase(std::int64_t message) {
  const std::lock_guard lock(mutex_);
  std::erase_if(messages_, [&](const BotMessage& one) { return one.id == message; });
}

void Telegram::throttle(int seconds, int times) {
  Json body = bot_error(429, "Too Many Requests: retry after " + std::to_string(seconds));
  body["parameters"] = {{"retry_after", seconds}};
  server.inject(request_to("POST", "Message"), {.status = 429, .body = body.dump(), .retry_after = seconds}, times);
}

void Telegram::expire_presses() {
  const std::lock_guard lock(mutex_);
  open_presses_.clear();
}

std::vector<BotMessage> Telegram::messages() const {
  const std::lock_guard lock(mutex_);
  return messages_;
}

BotMessage Telegram::last() const {
  const auto all = messages();
  if (all.empty()) throw std::runtime_error("the chat is empty");
  return all.back();
}

std::vector<std::string> Telegram::toasts() const {
  const std::lock_guard lock(mutex_);
  return toasts_;
}

std::vector<std::string> Telegram::violations() const {
  const std::lock_guard lock(mutex_);
  return violations_;
}

int Telegram::buzzes() const {
  const std::lock_guard lock(mutex_);
  return buzzes_;
}

int Telegram::unconfirmed() const {
  const std::lock_guard lock(mutex_);
  return static_cast<int>(updates_.size());
}

int Telegram::polling() const {
  const std::lock_guard lock(mutex_);
  return polling_;
}

std::string Telegram::transcript() const {
  std::string shown;
  for (const BotMessage& message : messages()) {
    shown += std::string("┌ Telegram, ") + (message.buzzed ? "with sound" : "silent");
    if (message.edits > 0) shown += ", edited";
    shown += "\n│ ";
    for (const char c : message.text) shown += c == '\n' ? "\n│ " : std::string(1, c);
    shown += "\n└";
    for (const std::string& label : message.labels()) shown += " [" + label + "]";
    shown += "\n";
  }
  return shown;
}

}  // namespace standin
