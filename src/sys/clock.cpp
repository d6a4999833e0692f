#include "sys/clock.hpp"

#include <algorithm>
#include <random>
#include <thread>

namespace cs::sys {

Time now() { return std::chrono::floor<Seconds>(std::chrono::system_clock::now()); }

void back_off(int attempt, std::chrono::milliseconds first) {
  std::random_device random;
  const double jitter = std::uniform_real_distribution(0.5, 1.5)(random);
  std::this_thread::sleep_for(first * (1 << std::clamp(attempt - 1, 0, 6)) * jitter);
}

}  // namespace cs::sys
