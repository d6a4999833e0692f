// Reads reviewers' answers, in the shapes of review/prompts/*.json. Each throws an Error that tells
// the model what to repair. Text is clipped, and a member that only adds detail may be absent.
#pragma once

#include <cstddef>
#include <vector>

#include "codec/json.hpp"
#include "core/review_answers.hpp"

namespace cs {

inline constexpr std::size_t most_findings_per_answer = 200;

Reading reading_from_json(const json::View& answer);

// `asked` is how many findings the question held.
std::vector<Statement> rulings_from_json(const json::View& answer, std::size_t asked);
std::vector<Statement> replies_from_json(const json::View& answer, std::size_t asked);

}  // namespace cs
