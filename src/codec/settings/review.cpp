#include "codec/config.hpp"

namespace cs {

void read_review_settings(const toml::Table& root, Config& config) {
  const auto review = root.table("review");
  review.read("reviewers", config.review.reviewers);
  review.read("max_cost", config.review.max_cost);
  review.read("exclude", config.review.exclude);
}

}  // namespace cs
