// A site to photograph: one that is up somewhere, or one that we serve from a commit.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "sys/git/repository.hpp"
#include "sys/process.hpp"

namespace cs::browser {

class Site {
 public:
  explicit Site(std::string url) : url_(std::move(url)) {}
  // Runs `command` in a checkout of its own, with $PORT set and no token, until this object is destroyed.
  Site(const git::Repository& objects, const Sha& commit, const std::string& command);

  const std::string& url() const { return url_; }

  // Waits until one of the routes answers. Throws with the reason where none does in time.
  void await(const std::vector<std::string>& routes, Seconds wait);

 private:
  std::string url_;
  std::unique_ptr<sys::TempDir> folder_;
  std::unique_ptr<sys::Background> server_;
};

}  // namespace cs::browser
