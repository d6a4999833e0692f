#include "core/visual.hpp"

#include "codec/config.hpp"
#include "core/text.hpp"

namespace cs {
namespace {

void read_site_url(const toml::Table& table, const std::string& key, std::string& url) {
  if (!table.read(key, url)) return;
  url = visual::parse_site_url(url, fmt::format("{}: visual.{}", config_path, key));
  auto rest = url;
  for (const auto* placeholder : {"{pr}", "{branch}", "{sha}"}) rest = text::replace_all(rest, placeholder, "");
  if (rest.find_first_of("{}") != std::string::npos)
    table.fail_at(key, "may hold only {pr}, {branch} and {sha} in braces");
}

}  // namespace

void read_visual_settings(const toml::Table& root, Config& config) {
  const auto table = root.table("visual");
  auto& settings = config.visual;
  if (table.read("routes", settings.routes)) {
    settings.routes = visual::parse_routes(settings.routes, fmt::format("{}: visual.routes", config_path));
  }
  read_site_url(table, "before_url", settings.before_url);
  read_site_url(table, "after_url", settings.after_url);
  table.read("serve", settings.serve);
  table.read("environments", settings.environments);
  table.read("browser", settings.browser);
  table.read_minutes("wait_minutes", settings.wait);
}

}  // namespace cs
