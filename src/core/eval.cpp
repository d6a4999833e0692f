#include "core/eval.hpp"

namespace cs {
namespace {

std::optional<double> share_of(std::size_t part, std::size_t whole) {
  if (whole == 0) return std::nullopt;
  return static_cast<double>(part) / static_cast<double>(whole);
}

}  // namespace

std::optional<double> Accuracy::precision() const { return share_of(right, reported); }
std::optional<double> Accuracy::recall() const { return share_of(found, known); }

Accuracy& Accuracy::operator+=(const Accuracy& other) {
  reported += other.reported;
  right += other.right;
  known += other.known;
  found += other.found;
  return *this;
}

}  // namespace cs
