#include "core/chat.hpp"

#include <algorithm>
#include <climits>
#include <utility>

#include "core/text.hpp"

namespace cs {
namespace {

std::string_view take_chat_word(std::string_view& rest) {
  const std::string_view word = rest.substr(0, rest.find_first_of(" \t\r\n"));
  rest = text::trim(rest.substr(word.size()));
  return word;
}

std::string shown_word(std::string_view word) { return text::clip(text::one_line(word), 60); }

ChatVerb parse_chat_verb(std::string_view word) {
  if (text::iequals(word, "start")) return ChatVerb::help;
  if (const auto verb = from_name<ChatVerb>(word)) return *verb;
  const auto verbs = names(ChatVerb{});
  const auto nearest = text::nearest(text::lower(word), std::vector<std::string>(verbs.begin(), verbs.end()));
  fail(ErrorKind::invalid, "There is no /{} command. {}", shown_word(word),
       nearest ? "Did you mean /" + *nearest + " ?" : "/help lists them.");
}

RepoName find_chat_repo(std::string_view name, std::span<const RepoName> served) {
  std::vector<RepoName> found;
  std::ranges::copy_if(served, std::back_inserter(found), [&](const RepoName& repo) {
    return name.empty() || text::iequals(name, repo.str()) || text::iequals(name, repo_short_name(repo));
  });
  if (found.size() == 1) return found.front();
  if (found.empty()) fail(ErrorKind::invalid, "\"{}\" is not a repository that is served here.", shown_word(name));
  fail(ErrorKind::invalid, "Name the repository too, as in {}#12.", found.front());
}

struct PullWords {
  std::string repo;
  std::optional<int> number;
};

// 12, #12, api#12, owner/api#12 or a pull request's URL.
PullWords read_pull_word(std::string_view word) {
  const auto path = text::split(word.substr(0, word.find_first_of("?#")), '/');
  if (path.size() >= 7 && path[5] == "pull") return {fmt::format("{}/{}", path[3], path[4]), pull_number(path[6])};
  if (word.ends_with(':') || word.ends_with(',') || word.ends_with('.')) word.remove_suffix(1);
  const std::size_t mark = word.find('#');
  if (mark == std::string_view::npos) return {"", pull_number(word)};
  return {std::string(word.substr(0, mark)), pull_number(word.substr(mark + 1))};
}

std::optional<Subject> take_chat_subject(std::string_view& rest, std::span<const RepoName> served,
                                         const std::optional<Subject>& replied) {
  std::string_view after = rest;
  const std::string_view first = take_chat_word(after);
  PullWords words = read_pull_word(first);
  // "api 12" names a pull request, but in a reply "add 2 tests" does not.
  if (!words.number && !replied) {
    words = read_pull_word(take_chat_word(after));
    if (!words.repo.empty()) return std::nullopt;
    words.repo = text::iequals(first, "pr") ? "" : first;
  }
  if (!words.number) return replied;
  rest = after;
  const Subject named{replied && words.repo.empty() ? replied->repo : find_chat_repo(words.repo, served),
                      *words.number};
  if (replied && named != *replied) {
    fail(ErrorKind::invalid, "That names {}, but answers the message about {}. Send it as a new message.", named,
         *replied);
  }
  return named;
}

}  // namespace

std::optional<int> pull_number(std::string_view word) {
  const auto number = text::to_integer(word);
  if (!number || *number <= 0 || *number > INT_MAX) return std::nullopt;
  return static_cast<int>(*number);
}

bool is_commit_prefix(std::string_view word) {
  return word.size() >= 7 && word.size() <= 40 &&
         word.find_first_not_of("0123456789abcdefABCDEF") == std::string_view::npos;
}

std::string_view addressed_bot(std::string_view message) {
  message = text::trim(message);
  const std::string_view word = take_chat_word(message);
  const std::size_t mark = word.find('@');
  return word.starts_with('/') && mark != std::string_view::npos ? word.substr(mark + 1) : std::string_view();
}

std::optional<ChatCommand> parse_chat(std::string_view message, std::span<const RepoName> served,
                                      const std::optional<Subject>& replied) {
  // Phone keyboards put in no-break spaces.
  const std::string spaced = text::replace_all(message, "\u00a0", " ");
  std::string_view rest = text::trim(spaced);
  if (!rest.starts_with('/')) return std::nullopt;
  const std::string_view word = take_chat_word(rest).substr(1);
  ChatCommand command{.verb = parse_chat_verb(word.substr(0, word.find('@')))};
  const std::string_view verb = name_of(command.verb);

  const bool needs_pull = command.verb >= ChatVerb::review;
  if (needs_pull || command.verb == ChatVerb::status) {
    // A finding's id may be all digits.
    const bool names_none = replied && command.verb == ChatVerb::dismiss;
    command.subject = names_none ? replied : take_chat_subject(rest, served, replied);
    if (!command.subject && (needs_pull || !rest.empty())) {
      fail(ErrorKind::invalid, "Name the pull request, as in /{} 12, or answer its message.", verb);
    }
    if (command.verb == ChatVerb::dismiss) {
      std::string_view finding = take_chat_word(rest);
      if (finding.ends_with(':')) finding.remove_suffix(1);
      command.finding = text::lower(finding);
      if (rest.empty())
        fail(ErrorKind::invalid, "Give the finding and why, as in /dismiss 12 29489e it is checked earlier.");
    }
    const bool takes_text = command.verb == ChatVerb::rework || command.verb == ChatVerb::hold ||
                            command.verb == ChatVerb::reject || command.verb == ChatVerb::dismiss;
    if (!takes_text && is_commit_prefix(rest)) command.commit = text::lower(std::exchange(rest, {}));
    if (!takes_text && !rest.empty()) {
      fail(ErrorKind::invalid, "/{} takes one pull request and, if you like, its commit, but not \"{}\".", verb,
           shown_word(rest));
    }
  }
  if (rest.empty() && command.verb == ChatVerb::order) {
    fail(ErrorKind::invalid, "Say what to do, as in /do add a CSV export to the orders page.");
  }
  if (rest.empty() && command.verb == ChatVerb::reset) fail(ErrorKind::invalid, "Name the agent, as in /reset claude.");
  command.text = rest;
  return command;
}

}  // namespace cs
