// Screenshots of a site before and after a change, and how they differ.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/ids.hpp"

namespace cs::visual {

struct Viewport {
  std::string_view name;
  int width = 0;
  int height = 0;
  bool phone = false;
};
inline constexpr std::array viewports = {Viewport{"desktop", 1280, 800, false}, Viewport{"phone", 390, 844, true}};

inline constexpr std::size_t max_routes = 20;
inline constexpr int max_page_height = 8000;

struct Image {
  int width = 0;
  int height = 0;
  std::vector<std::uint8_t> rgb;
};

// The three pictures show the rows that changed, with some of the page around them.
struct Difference {
  Image before;
  Image after;
  Image highlighted;
  double share = 0;  // of all pixels
};
std::optional<Difference> difference(const Image& before, const Image& after);

// One route at one width.
struct Shot {
  std::string route;
  Viewport viewport;
  std::string name;  // starts the names of its files
  std::optional<std::string> problem;
  bool cut_short = false;        // the page is taller than max_page_height
  std::optional<double> change;  // the share of pixels, once compared; nothing where it is the same

  std::string picture(std::string_view side) const { return fmt::format("{}-{}.png", name, side); }
};
inline constexpr std::array<std::string_view, 3> sides = {"before", "after", "difference"};
std::vector<Shot> shots_of(const std::vector<std::string>& routes);

struct Capture {
  Sha after;                           // empty where only a URL is known
  std::optional<std::string> problem;  // why there are no shots at all
  std::vector<Shot> shots;
};

// These check what a user typed, and throw Error(invalid) that starts with `what`.
std::vector<std::string> parse_routes(const std::vector<std::string>& typed, std::string_view what);
std::string parse_site_url(std::string_view typed, std::string_view what);  // without a final slash
bool is_web_url(std::string_view url);

}  // namespace cs::visual
