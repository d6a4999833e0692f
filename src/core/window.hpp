// Windows of recent samples.
#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

namespace cs {

template <class T>
void keep_last(std::vector<T>& items, std::size_t count) {
  if (items.size() > count) items.erase(items.begin(), items.end() - count);
}

// Of at least one value.
template <class T>
T median(std::vector<T> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

}  // namespace cs
