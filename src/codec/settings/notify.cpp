#include <algorithm>

#include "codec/config.hpp"
#include "core/text.hpp"

namespace cs {
namespace {

void read_channel_list(const toml::Table& table, NotifySettings& settings) {
  std::vector<std::string> listed;
  if (!table.read("channels", listed)) return;
  auto& channels = settings.channels.emplace();
  for (const std::string& name : listed) {
    const auto channel = from_name<Channel>(name);
    if (!channel) {
      table.fail_at("channels", fmt::format("has \"{}\"; use telegram, slack, discord, file or console", name));
    }
    if (*channel == Channel::file && settings.file.empty()) table.fail_at("channels", "lists file, so set `file` too");
    if (std::ranges::count(channels, *channel) == 0) channels.push_back(*channel);
  }
}

void read_order_settings(const toml::Table& table, Config& config) {
  OrderSettings& orders = config.notify.orders;
  if (table.read("agent", orders.agent) && config.find_agent(*orders.agent) == nullptr) {
    table.fail_at("agent", fmt::format("names {}, which is not a configured agent", *orders.agent));
  }
  table.read("labels", orders.labels);
  for (std::string& label : orders.labels) {
    label = text::trim(label);
    if (label.empty() || text::iequals(label, order_label)) {
      table.fail_at("labels", fmt::format("cannot hold an empty label or {}", order_label));
    }
  }
  table.read("context", orders.context);
  table.read("max_cost", orders.max_cost);
}

}  // namespace

void read_notify_settings(const toml::Table& root, Config& config) {
  NotifySettings& settings = config.notify;
  const auto notify = root.table("notify");
  notify.read("file", settings.file);
  read_channel_list(notify, settings);
  notify.read("tier", settings.tier);
  notify.read("telegram_users", settings.telegram_users);
  if (std::ranges::any_of(settings.telegram_users, [](std::int64_t id) { return id <= 0; })) {
    notify.fail_at("telegram_users", "takes the ids of people, which are positive; a negative one is a group's");
  }
  read_order_settings(root.table("orders"), config);
  root.table("watch").read("tier", settings.watch.tier);
}

}  // namespace cs
