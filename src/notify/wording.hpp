// The plain text of a notice, with secrets removed, that each channel then escapes in its own way.
#pragma once

#include <string>

#include "core/outbox.hpp"

namespace cs::notify {

std::string heading_of(const Notice& notice);  // one line
// The body, then a line for each field. The body is cut first, so that the fields survive.
std::string details_of(const Notice& notice, std::size_t max_bytes);

std::string plain_text(const Notice& notice);  // for a console, with the link

}  // namespace cs::notify
