// Findings are compared by the cosine of their word stems. The place sets how alike they have to be,
// and a pair must also be close to the best that either finding has.
#include "review/matching.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <map>
#include <set>

#include "core/text.hpp"
#include "review/words.hpp"

namespace cs::review {
namespace {

// Chosen on recorded findings; docs/eval.md says how to measure a change.
constexpr double usual_similarity = 0.26;
constexpr double share_of_best = 0.8;
constexpr double repeat_damping = 0.6;
constexpr double commonness_damping = 0.25;
constexpr std::size_t stem_letters = 6;

// The recorded findings have no places, so these are judgement.
constexpr double same_place_similarity = 0.2;
constexpr double moved_code_similarity = 0.5;
constexpr int same_place_lines = 2;
constexpr int nearby_lines = 20;

using StemWeights = std::map<std::string, double>;

constexpr std::string_view filler_words =
    "an the and or but if then else when while of in on at to for from by with without into onto as is are was "
    "were be been being it its this that these those there their they them which who what where how why so such "
    "than too very can could may might must shall should will would do does did done not no nor only also just "
    "still now even both each any all some more most other same has have had having instead because due cause "
    "causes causing caused lead leads leading result results resulting potential potentially possible likely use "
    "uses used using make makes making via per eg ie etc code issue bug line lines file function method new";

std::string stem_of(std::string_view word) {
  for (const std::string_view ending : {"ing", "ed", "es", "s"}) {
    if (word.ends_with(ending) && word.size() >= ending.size() + 3 && !word.ends_with("ss")) {
      word.remove_suffix(ending.size());
      break;
    }
  }
  if (word.ends_with('e') && word.size() > 3) word.remove_suffix(1);
  return std::string(word.substr(0, stem_letters));
}

enum class Glyph { other, joiner, digit, upper, lower };

Glyph glyph_at(std::string_view text, std::size_t index) {
  const auto byte = index < text.size() ? static_cast<unsigned char>(text[index]) : 0;
  if (byte == '_') return Glyph::joiner;
  if (std::isdigit(byte) != 0) return Glyph::digit;
  if (std::isupper(byte) != 0) return Glyph::upper;
  // In UTF-8, E2 starts dashes, quotes and arrows; other high bytes are letters.
  const auto lead = text.substr(index - std::min<std::size_t>(index, 2), std::min<std::size_t>(index, 2) + 1);
  return std::islower(byte) != 0 || (byte >= 0x80 && !text::contains(lead, "\xE2")) ? Glyph::lower : Glyph::other;
}

// As in maxSize, HTTPServer, utf8 and max_size.
bool word_ends_before(std::string_view text, std::size_t index) {
  const auto before = glyph_at(text, index - 1);
  const auto here = glyph_at(text, index);
  if (before != Glyph::upper) return here != before;
  return here == Glyph::upper ? glyph_at(text, index + 1) == Glyph::lower : here != Glyph::lower;
}

// The words of one identifier share its weight, or naming a long one would be enough to match.
StemWeights stems_of(const Finding& finding) {
  const std::string whole = finding.title + " " + finding.body + " ";
  StemWeights weights;
  std::vector<std::string> identifier;
  for (std::size_t start = 0, end = 1; start < whole.size(); ++end) {
    if (end < whole.size() && !word_ends_before(whole, end)) continue;
    const auto glyph = glyph_at(whole, start);
    const auto word = text::lower(std::string_view(whole).substr(start, end - start));
    start = end;
    if (glyph == Glyph::other) {
      for (const auto& stem : identifier) weights[stem] += 1 / std::sqrt(static_cast<double>(identifier.size()));
      identifier.clear();
    } else if (glyph != Glyph::joiner && word.size() > 1 && !is_listed(word, filler_words)) {
      identifier.push_back(stem_of(word));
    }
  }
  return weights;
}

// Unit vectors, in which a stem that many findings have counts for less.
std::vector<StemWeights> stem_vectors(std::span<const Finding> left, std::span<const Finding> right) {
  std::vector<StemWeights> vectors;
  std::map<std::string, int> holders;
  for (const auto side : {left, right}) {
    for (const auto& finding : side) {
      for (const auto& entry : vectors.emplace_back(stems_of(finding))) ++holders[entry.first];
    }
  }
  for (auto& vector : vectors) {
    double squares = 0;
    for (auto& [stem, weight] : vector) {
      weight = std::pow(weight, repeat_damping) / std::pow(std::max(1, holders[stem] - 1), commonness_damping);
      squares += weight * weight;
    }
    for (auto& entry : vector) entry.second /= std::sqrt(squares);
  }
  return vectors;
}

double stem_cosine(const StemWeights& a, const StemWeights& b) {
  double sum = 0;
  for (const auto& [stem, weight] : a) {
    if (const auto other = b.find(stem); other != b.end()) sum += weight * other->second;
  }
  return sum;
}

int lines_apart(const Finding& a, const Finding& b) {
  if (a.line == 0 || b.line == 0) return 0;
  return std::max({0, a.line - std::max(b.line, b.end_line), b.line - std::max(a.line, a.end_line)});
}

// Nothing for different places: the same mistake made twice needs two fixes.
std::optional<double> similarity_needed(const Finding& a, const Finding& b) {
  if (a.path.empty() || b.path.empty()) return usual_similarity;
  if (a.path != b.path) return std::nullopt;
  if (a.line == 0 || b.line == 0) return usual_similarity;
  const int apart = lines_apart(a, b);
  if (apart <= same_place_lines) return same_place_similarity;
  if (apart <= nearby_lines) return usual_similarity;
  return !a.code.empty() && a.code == b.code ? std::optional(moved_code_similarity) : std::nullopt;
}

}  // namespace

std::vector<Match> agreeing_findings(std::span<const Finding> left, std::span<const Finding> right) {
  if (left.empty() || right.empty()) return {};
  const auto vectors = stem_vectors(left, right);
  std::vector<Match> pairs;
  std::vector<double> best(vectors.size());
  for (std::size_t i = 0; i < left.size(); ++i) {
    for (std::size_t j = 0; j < right.size(); ++j) {
      const auto needed = similarity_needed(left[i], right[j]);
      const double alike = needed ? stem_cosine(vectors[i], vectors[left.size() + j]) : 0;
      if (!needed || alike < *needed) continue;
      // Of equally worded findings, the nearer one is meant.
      const double similarity = alike * (1 - std::min(lines_apart(left[i], right[j]), nearby_lines) * 0.01);
      pairs.push_back({i, j, similarity});
      for (const auto index : {i, left.size() + j}) best[index] = std::max(best[index], similarity);
    }
  }
  std::erase_if(pairs, [&](const Match& pair) {
    return pair.similarity < share_of_best * std::max(best[pair.left], best[left.size() + pair.right]);
  });
  std::stable_sort(pairs.begin(), pairs.end(),
                   [](const Match& a, const Match& b) { return a.similarity > b.similarity; });
  return pairs;
}

std::vector<Match> one_to_one(const std::vector<Match>& agreeing) {
  std::vector<Match> matches;
  std::set<std::size_t> left_taken;
  std::set<std::size_t> right_taken;
  for (const auto& pair : agreeing) {
    if (left_taken.contains(pair.left) || right_taken.contains(pair.right)) continue;
    left_taken.insert(pair.left);
    right_taken.insert(pair.right);
    matches.push_back(pair);
  }
  return matches;
}

std::vector<Match> match_findings(std::span<const Finding> left, std::span<const Finding> right) {
  return one_to_one(agreeing_findings(left, right));
}

}  // namespace cs::review
