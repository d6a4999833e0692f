#pragma once

#include <string>

#include "core/visual.hpp"

namespace cs::report {

// `images` is the URL of the folder that holds each changed shot's three pictures.
std::string visual_comment(const visual::Capture& capture, const std::string& images);
std::string visual_text(const visual::Capture& capture);

}  // namespace cs::report
