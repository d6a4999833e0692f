#pragma once

#include <cstddef>
#include <functional>
#include <vector>

namespace cs::sys {

// Runs task(0) to task(count - 1), at most `limit` at once. After an exception no further task
// starts; those under way finish, and the first exception is thrown.
void parallel_for(std::size_t count, std::size_t limit, const std::function<void(std::size_t)>& task);

// Runs all of them at once, so that their round trips overlap.
void together(const std::vector<std::function<void()>>& tasks);

}  // namespace cs::sys
