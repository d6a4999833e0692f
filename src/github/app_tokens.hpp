// A GitHub App's installation tokens, each made for no more repositories than the run needs.
#pragma once

#include <map>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "core/ids.hpp"
#include "github/credentials.hpp"
#include "sys/http.hpp"

namespace cs::github {

class AppTokens {
 public:
  AppTokens(Credentials app, std::string api_url) : app_(std::move(app)), api_url_(std::move(api_url)) {}

  std::string token(const RepoName& repo);
  Permissions permissions(const RepoName& repo);
  void expect(const std::vector<RepoName>& repos);
  void forget(const RepoName& repo);  // GitHub refused its token

 private:
  struct Token {
    std::string value;
    Time expires_at;
    Permissions permissions;
  };

  std::string signed_jwt() const;
  http::Response call_as_app(const std::string& method, const std::string& path, const std::string& body) const;
  std::int64_t installation_of(const RepoName& repo);
  void renew(const RepoName& repo);

  Credentials app_;
  std::string api_url_;
  std::mutex mutex_;
  std::set<RepoName> expected_;
  std::map<std::string, std::int64_t> installations_;  // by owner
  std::map<RepoName, Token> tokens_;
};

}  // namespace cs::github
