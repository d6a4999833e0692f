#include "core/visual.hpp"

#include <algorithm>
#include <cstdlib>

#include "core/error.hpp"
#include "core/text.hpp"

namespace cs::visual {
namespace {

constexpr int channel_tolerance = 2;  // rounding in gradients and shadows
constexpr int context_rows = 160;
constexpr int halo_cell = 12;  // so that a change of one pixel can be found

const std::uint8_t* pixel_at(const Image& image, int x, int y) {
  if (x >= image.width || y >= image.height) return nullptr;
  return image.rgb.data() + 3 * (static_cast<std::size_t>(y) * image.width + x);
}

bool pixel_differs(const Image& before, const Image& after, int x, int y) {
  const auto* a = pixel_at(before, x, y);
  const auto* b = pixel_at(after, x, y);
  if (a == nullptr || b == nullptr) return a != b;
  return std::max({std::abs(a[0] - b[0]), std::abs(a[1] - b[1]), std::abs(a[2] - b[2])}) > channel_tolerance;
}

Image rows_of(const Image& image, int top, int bottom) {
  top = std::min(top, image.height - 1);
  bottom = std::min(bottom, image.height);
  const auto row = [&](int y) { return image.rgb.begin() + 3L * y * image.width; };
  return {image.width, bottom - top, {row(top), row(bottom)}};
}

}  // namespace

std::optional<Difference> difference(const Image& before, const Image& after) {
  if (before.width == after.width && before.rgb == after.rgb) return std::nullopt;
  const int width = std::max(before.width, after.width);
  const int height = std::max(before.height, after.height);
  const auto cell = [&](int x, int y) { return (y / halo_cell) * (width / halo_cell + 1) + x / halo_cell; };
  std::vector<char> halo(cell(width, height) + 1);
  double changed = 0;
  int top = height;
  int bottom = 0;
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      if (!pixel_differs(before, after, x, y)) continue;
      ++changed;
      halo[cell(x, y)] = 1;
      top = std::min(top, y);
      bottom = y + 1;
    }
  }
  if (changed == 0) return std::nullopt;

  top = std::max(0, top - context_rows);
  bottom = std::min(height, bottom + context_rows);
  Image marked{width, bottom - top, {}};
  for (int y = top; y < bottom; ++y) {
    for (int x = 0; x < width; ++x) {
      const auto* source = pixel_at(after, x, y);
      const int grey = source == nullptr ? 255 : (source[0] + source[1] + source[2]) / 3;
      const auto faded = static_cast<std::uint8_t>(180 + grey * 75 / 255);
      std::array<std::uint8_t, 3> colour{faded, faded, faded};
      if (halo[cell(x, y)] != 0) {
        colour = pixel_differs(before, after, x, y) ? decltype(colour){220, 20, 60} : decltype(colour){255, 228, 140};
      }
      marked.rgb.insert(marked.rgb.end(), colour.begin(), colour.end());
    }
  }
  return Difference{rows_of(before, top, bottom), rows_of(after, top, bottom), std::move(marked),
                    changed / width / height};
}

std::vector<Shot> shots_of(const std::vector<std::string>& routes) {
  std::vector<Shot> shots;
  for (std::size_t i = 0; i < routes.size(); ++i) {
    for (const auto& viewport : viewports)
      shots.push_back({routes[i], viewport, fmt::format("{}-{}", i + 1, viewport.name)});
  }
  return shots;
}

bool is_web_url(std::string_view url) {
  const auto lower = text::lower(url);
  return lower.starts_with("http://") || lower.starts_with("https://");
}

std::vector<std::string> parse_routes(const std::vector<std::string>& typed, std::string_view what) {
  std::vector<std::string> routes;
  for (const auto& entry : typed) {
    std::string route = text::replace_all(text::trim(entry), " ", "%20");
    if (is_web_url(route)) fail(ErrorKind::invalid, "{} takes paths such as /pricing, but got \"{}\"", what, route);
    if (!route.starts_with('/')) route.insert(0, "/");
    if (std::ranges::find(routes, route) == routes.end()) routes.push_back(std::move(route));
    if (routes.size() > max_routes) break;
  }
  if (routes.empty() || routes.size() > max_routes)
    fail(ErrorKind::invalid, "{} takes 1 to {} routes", what, max_routes);
  return routes;
}

std::string parse_site_url(std::string_view typed, std::string_view what) {
  auto url = text::trim(typed);
  while (url.ends_with('/')) url.remove_suffix(1);
  if (!is_web_url(url)) {
    fail(ErrorKind::invalid, "{} takes a URL that starts with https:// or http://, but got \"{}\"", what, typed);
  }
  return std::string(url);
}

}  // namespace cs::visual
