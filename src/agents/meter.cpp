#include "agents/meter.hpp"

#include <algorithm>
#include <utility>

namespace cs::agents {

Meter::Hold::Hold(Hold&& other) noexcept : meter_(std::exchange(other.meter_, nullptr)), usd_(other.usd_) {}

void Meter::Hold::settle(double cost_usd) {
  Meter* meter = std::exchange(meter_, nullptr);
  if (meter == nullptr) return;
  const std::lock_guard lock(meter->mutex_);
  meter->spent_ += cost_usd;
  meter->held_ = --meter->holds_ == 0 ? 0 : meter->held_ - usd_;
  meter->settled_.notify_all();
}

std::optional<Meter::Hold> Meter::hold(double least, double most) {
  std::unique_lock lock(mutex_);
  settled_.wait(lock, [&] { return holds_ == 0 || cap_ - spent_ - held_ >= most; });
  const double usd = std::min(most, cap_ - spent_ - held_);
  if (usd < least) return std::nullopt;
  held_ += usd;
  ++holds_;
  return Hold(*this, usd);
}

double Meter::spent() const {
  const std::lock_guard lock(mutex_);
  return spent_;
}

}  // namespace cs::agents
