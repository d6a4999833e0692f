#pragma once

#include <string>

#include "browser/devtools.hpp"
#include "core/visual.hpp"

namespace cs::browser {

struct Screenshot {
  std::string png;
  int status = 0;
  std::string address;  // after redirects, without the query
  bool cut_short = false;
};

// The whole page, once it has loaded and the network is quiet. Each page starts with no cookies or storage.
Screenshot take_screenshot(DevTools& browser, const std::string& url, const visual::Viewport& viewport);

}  // namespace cs::browser
