#pragma once

#include <cstddef>
#include <vector>

namespace cs {

template <class T>
void keep_last(std::vector<T>& items, std::size_t count) {
  if (items.size() > count) items.erase(items.begin(), items.end() - count);
}

}  // namespace cs
