#include "codec/outbox.hpp"

namespace cs {
namespace {

std::vector<std::pair<std::string_view, json::View>> outbox_members(const json::View& view) {
  if (!view.present()) return {};
  return view.members();
}

Sha outbox_sha(const json::View& view) { return view.present() ? view.sha() : Sha(); }

std::optional<Subject> outbox_subject(const json::View& view) {
  if (!view["repo"].present()) return std::nullopt;
  return Subject{RepoName(view["repo"].text()), view["number"].small_integer()};
}

std::optional<Errand> read_errand(const json::View& view) {
  if (!view.present()) return std::nullopt;
  return Errand{view["command"].str_or(), view["order"].str_or(), view["from"].str_or(), outbox_subject(view)};
}

json::Value errand_json(const Errand& errand) {
  if (errand.issue) return json::object({{"repo", errand.issue->repo}, {"number", errand.issue->number}});
  if (!errand.command.empty()) return json::object({{"command", errand.command}});
  return json::object({{"order", errand.order}, {"from", errand.from}});
}

Notice read_notice(const json::View& view) {
  Notice notice{.id = view["id"].str(),
                .kind = view["kind"].as<NoticeKind>(),
                .level = view["level"].as<NoticeLevel>(),
                .at = view["at"].time(),
                .title = view["title"].str(),
                .body = view["body"].str_or(),
                .url = view["url"].str_or(),
                .subject = outbox_subject(view),
                .head = outbox_sha(view["head"]),
                .commands_seen = static_cast<int>(view["commands_seen"].integer_or(0))};
  for (const auto& [key, value] : outbox_members(view["meta"])) notice.meta.emplace_back(key, value.str());
  for (const auto& button : view["buttons"].items_or_none()) notice.buttons.push_back(button.as<CommandKind>());
  for (const auto& channel : view["sent"].items_or_none()) notice.sent.push_back(channel.as<Channel>());
  return notice;
}

json::Value card_json(const Card& card) {
  auto value = json::object(
      {{"asked", card.asked}, {"changed_at", card.changed_at}, {"closed", card.closed}, {"digest", card.digest}});
  if (card.message_id != 0) value.set("message_id", card.message_id);
  if (!card.shown.empty()) value.set("shown", card.shown).set("shown_at", card.shown_at);
  return value;
}

json::Value pending_json(const Notice& notice) {
  auto value = notice_json(notice);
  if (!notice.buttons.empty()) value.set("buttons", notice.buttons).set("commands_seen", notice.commands_seen);
  return value.set("sent", notice.sent);
}

}  // namespace

json::Value notice_json(const Notice& notice) {
  auto value = json::object({{"id", notice.id},
                             {"kind", notice.kind},
                             {"level", notice.level},
                             {"at", notice.at},
                             {"title", notice.title},
                             {"body", notice.body}});
  if (!notice.url.empty()) value.set("url", notice.url);
  if (notice.subject) value.set("repo", notice.subject->repo).set("number", notice.subject->number);
  if (!notice.head.empty()) value.set("head", notice.head);
  if (!notice.meta.empty()) {
    auto meta = json::object();
    for (const auto& [key, text] : notice.meta) meta.set(key, text);
    value.set("meta", std::move(meta));
  }
  return value;
}

Outbox read_outbox(const json::View& view) {
  Outbox outbox{.chat = view["chat"].str_or()};
  for (const auto& [key, card] : outbox_members(view["cards"])) {
    outbox.cards[std::string(key)] = {.digest = card["digest"].str(),
                                      .asked = card["asked"].str(),
                                      .changed_at = card["changed_at"].time(),
                                      .closed = card["closed"].boolean(),
                                      .message_id = card["message_id"].integer_or(0),
                                      .shown = outbox_sha(card["shown"]),
                                      .shown_at = card["shown_at"].time_or_none().value_or(Time())};
  }
  for (const auto& [name, seen] : outbox_members(view["channels"])) {
    const auto channel = from_name<Channel>(name);
    if (!channel) seen.fail_expected("to be the time of a known channel");
    outbox.channels[*channel] = seen.time();
  }
  for (const auto& notice : view["pending"].items_or_none()) outbox.pending.push_back(read_notice(notice));
  for (const auto& [id, at] : outbox_members(view["queued"])) outbox.queued[std::string(id)] = at.time();
  for (const auto& [key, update] : outbox_members(view["received"])) {
    outbox.received[std::string(key)] = {.holder = update["holder"].str(),
                                         .at = update["at"].time(),
                                         .attempts = update["attempts"].small_integer(),
                                         .done = update["done"].boolean(),
                                         .errand = read_errand(update["errand"])};
  }
  if (const auto sender = view["sender"]; sender.present()) {
    outbox.sender = Sender{sender["id"].str(), sender["expires_at"].time()};
  }
  return outbox;
}

json::Value outbox_json(const Outbox& outbox) {
  auto value = json::object();
  const auto add = [&](std::string_view name, const auto& entries, auto convert) {
    if (entries.empty()) return;
    auto members = json::object();
    for (const auto& [key, entry] : entries) members.set(key, convert(entry));
    value.set(name, std::move(members));
  };
  const auto as_time = [](Time time) { return time; };
  std::map<std::string_view, Time> channels;
  for (const auto& [channel, seen] : outbox.channels) channels[name_of(channel)] = seen;

  add("cards", outbox.cards, card_json);
  add("channels", channels, as_time);
  if (!outbox.chat.empty()) value.set("chat", outbox.chat);
  if (!outbox.pending.empty()) value.set("pending", json::array_of(outbox.pending, pending_json));
  add("queued", outbox.queued, as_time);
  add("received", outbox.received, [](const Received& update) {
    auto entry = json::object({{"at", update.at}, {"attempts", update.attempts}, {"done", update.done}});
    if (update.errand) entry.set("errand", errand_json(*update.errand));
    entry.set("holder", update.holder);
    return entry;
  });
  if (outbox.sender) {
    value.set("sender", json::object({{"expires_at", outbox.sender->expires_at}, {"id", outbox.sender->id}}));
  }
  return value;
}

}  // namespace cs
