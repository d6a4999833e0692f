#pragma once

#include <string>
#include <string_view>

#include "core/visual.hpp"

namespace cs::browser {

// Throws Error(conflict) for anything but a PNG of a screenshot's size.
visual::Image decode_png(std::string_view bytes);
std::string encode_png(const visual::Image& image);

}  // namespace cs::browser
