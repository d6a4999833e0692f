// Keeps concurrent calls under one cap: each sets aside the most it can cost before it is made.
#pragma once

#include <condition_variable>
#include <mutex>
#include <optional>

namespace cs::agents {

class Meter {
 public:
  explicit Meter(double cap_usd) : cap_(cap_usd) {}

  // Money set aside. It is charged in full unless `settle` gives the real cost.
  class Hold {
   public:
    Hold(Hold&& other) noexcept;
    Hold& operator=(Hold&&) = delete;
    ~Hold() { settle(usd_); }
    double usd() const { return usd_; }
    void settle(double cost_usd);

   private:
    friend class Meter;
    Hold(Meter& meter, double usd) : meter_(&meter), usd_(usd) {}
    Meter* meter_;
    double usd_;
  };

  // Sets aside `most`, and waits for other holds if only they stand in the way. Where less than
  // that is left it gives the rest, or nothing if the rest is under `least`.
  std::optional<Hold> hold(double least, double most);

  double cap() const { return cap_; }
  double spent() const;

 private:
  const double cap_;
  mutable std::mutex mutex_;
  std::condition_variable settled_;
  double spent_ = 0;
  double held_ = 0;
  int holds_ = 0;
};

}  // namespace cs::agents
