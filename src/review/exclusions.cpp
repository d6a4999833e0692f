#include "review/exclusions.hpp"

#include <algorithm>

#include "core/glob.hpp"
#include "core/text.hpp"
#include "review/paths.hpp"
#include "review/words.hpp"

namespace cs::review {
namespace {

constexpr std::string_view lock_file_names =
    "package-lock.json npm-shrinkwrap.json yarn.lock pnpm-lock.yaml bun.lock deno.lock Cargo.lock go.sum go.work.sum "
    "poetry.lock Pipfile.lock uv.lock pdm.lock Gemfile.lock composer.lock Podfile.lock Package.resolved pubspec.lock "
    "packages.lock.json gradle.lockfile";

constexpr std::string_view media_extensions =
    "png jpg jpeg gif webp avif heic bmp tif tiff ico icns psd pdf woff woff2 ttf otf eot mp3 wav ogg flac m4a mp4 mov "
    "webm";

bool has_generated_name(std::string_view path) {
  return path.ends_with(".min.js") || path.ends_with(".min.css") || path.ends_with(".js.map") ||
         path.ends_with(".css.map");
}

// Lock files also hold links for people to read, under keys that no installer follows.
bool is_link_for_people(std::string_view path, std::string_view before_url) {
  const std::size_t key_end = before_url.rfind("\": \"");
  if (key_end == std::string_view::npos || before_url.find('"', key_end + 4) != std::string_view::npos) return false;
  const std::string_view key = before_url.substr(0, key_end).substr(before_url.substr(0, key_end).rfind('"') + 1);
  return is_listed(key, "homepage funding deprecated description issues docs") ||
         (key == "url" && is_listed(file_name(path), "package-lock.json npm-shrinkwrap.json"));
}

std::string host_at(std::string_view url) {
  url.remove_prefix(std::min(url.find_first_not_of("/\\"), url.size()));
  url = url.substr(0, url.find_first_of("/\"' \t\r#?"));
  url.remove_prefix(url.rfind('@') + 1);
  if (url.ends_with('\\')) url.remove_suffix(1);
  return text::clip(url, 100);
}

}  // namespace

ExclusionPolicy::ExclusionPolicy(const ReviewSettings& settings, std::string_view gitattributes) : settings_(settings) {
  for (const std::string_view line : text::lines(text::without_bom(gitattributes))) {
    const std::string spaced = text::one_line(line);
    const auto words = text::split(text::trim(spaced), ' ');
    for (std::size_t i = 1; i < words.size() && !words[0].starts_with('#'); ++i) {
      if (!text::contains(words[i], "linguist-generated")) continue;
      generated_.emplace_back(words[0], is_listed(words[i], "linguist-generated linguist-generated=true"));
    }
  }
}

std::optional<std::string> ExclusionPolicy::reason(const FileVersion& file) const {
  if (any_glob_matches(settings_.include, file.path)) return std::nullopt;
  for (auto rule = settings_.exclude.rbegin(); rule != settings_.exclude.rend(); ++rule) {
    const std::string_view pattern = text::trim(*rule);
    const bool negated = pattern.starts_with('!');
    if (!glob_matches(pattern.substr(negated ? 1 : 0), file.path)) continue;
    if (negated) break;
    return fmt::format("matches {} in review.exclude", pattern);
  }
  if (file.is_link() || file.is_submodule()) return std::nullopt;
  if (is_lock_file(file.path)) return "lock file";
  const auto rule = std::find_if(generated_.rbegin(), generated_.rend(),
                                 [&](const auto& entry) { return glob_names(entry.first, file.path); });
  if (rule != generated_.rend() ? rule->second : has_generated_name(file.path)) return "generated";
  return std::nullopt;
}

std::optional<std::string> ExclusionPolicy::reason(const FileChange& change) const {
  if (!change.after.exists()) return reason(change.before);
  if (change.before.exists() && change.before.path != change.after.path && !reason(change.before)) return std::nullopt;
  return reason(change.after);
}

bool ExclusionPolicy::is_media(const FileChange& change) const {
  const auto named_as_media = [&](const FileVersion& file) {
    return !file.exists() || (is_listed(text::lower(extension_of(file.path)), media_extensions) &&
                              !any_glob_matches(settings_.include, file.path));
  };
  return named_as_media(change.before) && named_as_media(change.after);
}

bool is_lock_file(std::string_view path) { return is_listed(file_name(path), lock_file_names); }

std::set<std::string> download_hosts(std::string_view path, std::string_view content) {
  std::set<std::string> hosts;
  while (!content.empty()) {
    const std::string lowered = text::lower(content.substr(0, content.find('\n')));
    content.remove_prefix(std::min(lowered.size() + 1, content.size()));
    const std::string_view line = lowered;
    // An escaped letter could spell a URL that this scan would not see.
    for (const std::string_view escape : {"\\u006", "\\u007", "\\u003a", "\\x6", "\\x7", "\\x3a"}) {
      if (text::contains(line, escape)) hosts.emplace("an address written in escapes");
    }
    for (const std::string_view scheme : {"http:", "https:", "ftp:", "git:/", "ssh:/", "git@"}) {
      for (std::size_t at = line.find(scheme); at != std::string_view::npos; at = line.find(scheme, at + 1)) {
        const std::size_t look_back = std::min<std::size_t>(at, 500);
        if (is_link_for_people(path, line.substr(at - look_back, look_back))) continue;
        std::string host = host_at(line.substr(at + scheme.size(), 1000));
        if (scheme == "git@" || scheme == "ssh:/") host.resize(std::min(host.find(':'), host.size()));
        // "name-git@1.2.3" is a package and its version.
        const bool is_package = scheme == "git@" && at > 0 && !text::contains("\" /@", line.substr(at - 1, 1));
        if (!host.empty() && !is_package) hosts.insert(std::move(host));
      }
    }
    for (const std::string_view forge : {"github:", "gitlab:", "bitbucket:"}) {
      if (text::contains(line, forge)) hosts.emplace(forge);
    }
  }
  return hosts;
}

bool is_binary(std::string_view content) {
  // In blocks of a fixed size, which compilers turn into vector instructions.
  const auto count_controls = [](std::string_view block) {
    unsigned char count = 0;
    for (const unsigned char byte : block)
      count += static_cast<int>(byte < '\t') + static_cast<int>(byte > '\r' && byte < 0x1b);
    return count;
  };
  std::size_t controls = 0;
  std::size_t at = 0;
  for (; at + 128 <= content.size(); at += 128) controls += count_controls({content.data() + at, 128});
  controls += count_controls(content.substr(at));
  return controls > 4 && controls * 20 > content.size();
}

}  // namespace cs::review
