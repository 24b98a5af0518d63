#include "nes-runtime/quality/pacer.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "nes-runtime/connector_context.h"

namespace nes {
namespace {

// Other work may take this long, so a shorter goal is always pressing.
constexpr double kLeastNoticeSeconds = 0.1;

constexpr double kMostLightCores = 0.5;
constexpr double kTrainPartOfGoal = 0.125;
constexpr double kLeastTrainBytes = 1024;

}  // namespace

Pacer::Pacer(Quality quality, Shedder& shedder, const std::string& link)
    : quality_(std::move(quality)), train_bytes_(kDefaultBlockSize) {
  if (quality_.may_shed) valve_.emplace(quality_, shedder, link);
}

Urgency Pacer::UrgencyOf(Instant arrival, Instant now) const {
  if (quality_.delay.empty() || arrival == kUnknownInstant) return {.priority = quality_.priority};
  const double goal = quality_.LatencyGoal();
  const std::scoped_lock lock(mutex_);
  return {.priority = quality_.priority,
          .pressing_from = SecondsAfter(arrival, std::min(goal / 2, goal - kLeastNoticeSeconds)),
          .due = SecondsAfter(arrival, goal),
          .lost_at = SecondsAfter(arrival, quality_.delay.points().back().position),
          .is_light = busy_seconds_ * std::exp(SecondsBetween(now, faded_)) < kMostLightCores};
}

void Pacer::NoteInput(uint64_t bytes) {
  const std::scoped_lock lock(mutex_);
  new_bytes_ += bytes;
}

void Pacer::NoteExpense(const Expense& expense, Instant now) {
  if (valve_) valve_->NoteExpense(expense);
  if (quality_.delay.empty()) return;
  const std::scoped_lock lock(mutex_);
  const double fading = std::exp(SecondsBetween(now, std::exchange(faded_, now)));
  busy_seconds_ = (busy_seconds_ * fading) + expense.reading_seconds + expense.other_seconds;
  input_bytes_ = (input_bytes_ * fading) + static_cast<double>(std::exchange(new_bytes_, 0));
  if (busy_seconds_ <= 0) return;
  const double bytes = kTrainPartOfGoal * quality_.LatencyGoal() * input_bytes_ / busy_seconds_;
  train_bytes_ = std::bit_floor(
      static_cast<size_t>(std::clamp<double>(bytes, kLeastTrainBytes, kDefaultBlockSize)));
}

}  // namespace nes
