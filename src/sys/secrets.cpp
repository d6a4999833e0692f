#include "sys/secrets.hpp"

#include <algorithm>
#include <mutex>
#include <vector>

#include "core/text.hpp"
#include "sys/crypto.hpp"
#include "sys/env.hpp"

namespace cs::sys {
namespace {

// Anything shorter is a placeholder, such as the key that a local model server ignores.
constexpr std::size_t shortest_secret = 8;
constexpr std::size_t shortest_token = 20;

class SecretList {
 public:
  SecretList() {
    for (const auto* name : {"GITHUB_TOKEN", "GH_TOKEN", "GH_PAT", "ORCHESTRATOR_PAT", "COUNTERSIGN_TOKEN",
                             "COUNTERSIGN_REVIEWER_TOKEN", "MAESTRO_REVIEWER_GH_TOKEN", "COUNTERSIGN_APP_PRIVATE_KEY",
                             "ANTHROPIC_API_KEY", "CLAUDE_CODE_OAUTH_TOKEN", "OPENAI_API_KEY", "CODEX_API_KEY",
                             "CODEX_AUTH_JSON", "TELEGRAM_BOT_TOKEN", "SLACK_WEBHOOK_URL", "DISCORD_WEBHOOK_URL"}) {
      if (const auto value = env(name)) add(*value);
    }
  }

  void add(std::string_view value) {
    const std::lock_guard lock(mutex_);
    // A key of several lines is caught a line at a time, however its line breaks are written, and a login
    // in JSON by its long strings, since the rest of it is no secret.
    const bool is_login = text::trim(value).starts_with('{');
    for (const auto raw : text::split(value, is_login ? '"' : '\n')) {
      const auto line = text::trim(raw);
      if (line.size() < (is_login ? shortest_token : shortest_secret) || line.starts_with("-----")) continue;
      if (std::find(forms_.begin(), forms_.end(), line) != forms_.end()) continue;
      forms_.emplace_back(line);
      add_base64_forms(line);
    }
    std::stable_sort(forms_.begin(), forms_.end(), [](const auto& a, const auto& b) { return a.size() > b.size(); });
  }

  std::vector<std::string> found_in(std::string_view text) {
    const std::lock_guard lock(mutex_);
    std::vector<std::string> found;
    std::copy_if(forms_.begin(), forms_.end(), std::back_inserter(found),
                 [&](const auto& form) { return text::contains(text, form); });
    return found;
  }

 private:
  // Inside longer base64 a value has one of three forms, by its offset; its ends depend on its neighbours.
  void add_base64_forms(std::string_view value) {
    for (std::size_t skip = 0; skip < 3; ++skip) {
      const auto rest = value.substr(skip);
      auto form = to_base64(rest.substr(0, rest.size() / 3 * 3));
      if (form.size() >= shortest_secret) forms_.push_back(std::move(form));
    }
  }

  std::mutex mutex_;
  std::vector<std::string> forms_;
};

SecretList& secret_list() {
  static SecretList list;
  return list;
}

}  // namespace

void remember_secret(std::string_view value) { secret_list().add(value); }

std::optional<std::string> secret_env(std::string_view name) {
  auto value = env(name);
  if (value) remember_secret(*value);
  return value;
}

std::string redact(std::string_view text) {
  std::string result(text);
  for (const auto& form : secret_list().found_in(text)) result = text::replace_all(result, form, "[redacted]");
  return result;
}

bool contains_secret(std::string_view text) { return !secret_list().found_in(text).empty(); }

}  // namespace cs::sys
