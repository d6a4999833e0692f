#include "review/bug_fixes.hpp"

#include <algorithm>
#include <cctype>

#include "core/glob.hpp"
#include "core/text.hpp"
#include "review/paths.hpp"
#include "review/words.hpp"

namespace cs::review {
namespace {

// `words` are in lower case and separated by spaces.
bool has_one_of_words(std::string_view sentence, std::string_view words) {
  auto letters = text::lower(sentence);
  std::replace_if(
      letters.begin(), letters.end(), [](unsigned char c) { return std::isalnum(c) == 0; }, ' ');
  const auto present = text::split(letters, ' ');
  return std::any_of(present.begin(), present.end(), [&](std::string_view word) { return is_listed(word, words); });
}

}  // namespace

bool announces_bug_fix(std::string_view subject) {
  return has_one_of_words(subject, "fix fixes fixed bug bugfix hotfix crash regression") &&
         !has_one_of_words(
             subject,
             "typo typos spelling grammar wording doc docs docstring docstrings documentation readme "
             "comment comments link links test tests example examples lint linter linting style "
             "formatting whitespace indentation warning warnings ci build chore merge revert bump "
             "grammatical hint hints version typing annotation annotations mypy pyright flake8 pep8 eslint clippy");
}

bool is_product_source(std::string_view path) {
  if (!is_listed(extension_of(path),
                 "c cc cjs clj cpp cs cxx dart erl ex go h hh hpp hs java js jsx kt lua m mjs ml php pl py r rb "
                 "rs scala sh sql svelte swift ts tsx vue zig")) {
    return false;
  }
  return !has_one_of_words(path,
                           "test tests testing testdata conftest spec specs fixtures e2e doc docs example examples") &&
         !glob_matches("*Test.*", path) && !glob_matches("*Tests.*", path);
}

}  // namespace cs::review
