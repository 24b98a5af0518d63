#include "nes-runtime/quality/latency_histogram.h"

#include <algorithm>
#include <cmath>

namespace nes {
namespace {

constexpr double kBucketsPerDoubling = 16;
constexpr double kShortestSeconds = 1e-6;

double UpperBoundOf(int bucket) { return std::exp2(bucket / kBucketsPerDoubling); }

}  // namespace

void LatencyHistogram::Add(double seconds, uint64_t rows) {
  const double doublings = std::log2(std::max(seconds, kShortestSeconds));
  buckets_[static_cast<int>(std::ceil(doublings * kBucketsPerDoubling))] += rows;
  rows_ += rows;
}

LatencyHistogram& LatencyHistogram::operator+=(const LatencyHistogram& other) {
  for (const auto& [bucket, rows] : other.buckets_) buckets_[bucket] += rows;
  rows_ += other.rows_;
  return *this;
}

double LatencyHistogram::Quantile(double share) const {
  double wanted = share * static_cast<double>(rows_);
  for (const auto& [bucket, rows] : buckets_) {
    wanted -= static_cast<double>(rows);
    if (wanted <= 0) return UpperBoundOf(bucket);
  }
  return UpperBoundOf(buckets_.rbegin()->first);
}

double LatencyHistogram::MeanUtility(const UtilityCurve& by_delay) const {
  double sum = 0;
  for (const auto& [bucket, rows] : buckets_)
    sum += static_cast<double>(rows) * by_delay.At(UpperBoundOf(bucket));
  return sum / static_cast<double>(rows_);
}

}  // namespace nes
