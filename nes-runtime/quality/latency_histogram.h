#pragma once

#include <cstdint>
#include <map>

#include "nes-plan/quality/utility_curve.h"

namespace nes {

// Counts rows by their delay, which it rounds up by at most 5%.
class LatencyHistogram {
 public:
  void Add(double seconds, uint64_t rows);
  LatencyHistogram& operator+=(const LatencyHistogram& other);

  bool empty() const { return rows_ == 0; }

  // These REQUIRE: !empty().

  // The delay in seconds that this share of the rows does not exceed.
  double Quantile(double share) const;
  double MeanUtility(const UtilityCurve& by_delay) const;

 private:
  std::map<int, uint64_t> buckets_;
  uint64_t rows_ = 0;
};

}  // namespace nes
