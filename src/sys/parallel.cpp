#include "sys/parallel.hpp"

#include <algorithm>
#include <atomic>
#include <exception>
#include <thread>

namespace cs::sys {

void parallel_for(std::size_t count, std::size_t limit, const std::function<void(std::size_t)>& task) {
  std::atomic<std::size_t> next = 0;
  std::atomic<bool> failed = false;
  std::exception_ptr first_failure;
  const auto work = [&] {
    for (auto i = next++; i < count && !failed; i = next++) {
      try {
        task(i);
      } catch (...) {
        if (!failed.exchange(true)) first_failure = std::current_exception();
      }
    }
  };
  {
    std::vector<std::jthread> threads;
    for (std::size_t i = 1; i < std::min(count, limit); ++i) threads.emplace_back(work);
    work();
  }
  if (first_failure) std::rethrow_exception(first_failure);
}

void together(const std::vector<std::function<void()>>& tasks) {
  parallel_for(tasks.size(), tasks.size(), [&](std::size_t i) { tasks[i](); });
}

}  // namespace cs::sys
