#pragma once

#include <string>
#include <string_view>

namespace cs {

// Percent-encodes all but slashes and the characters that need no encoding anywhere.
std::string path_in_url(std::string_view path);

}  // namespace cs
