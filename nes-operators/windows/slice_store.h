#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <iterator>
#include <map>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"

#include "nes-common/data/batch.h"
#include "nes-common/status.h"
#include "nes-common/time/window.h"

namespace nes {

// Sorts rows into slices, the stretches of time that lie in the same windows. Each thread fills
// slices of its own. One is sealed when the first of its windows closes, because rows for it are
// late from then on. Safe for concurrent use.
template <typename Slice>
class SliceStore {
 public:
  // What the threads have filled for each slice, by its start.
  using Slices = std::map<Ticks, std::vector<std::shared_ptr<Slice>>>;

  // Consecutive rows of one slice.
  struct Run {
    size_t begin;
    size_t end;
    std::shared_ptr<Slice>& slice;  // Null at first.
    const Slice* previous;          // Only then: the one that the thread began before it, if any.
  };

  struct Handlers {
    absl::FunctionRef<absl::Status(const Run&)> add;
    // Returns whether to take the rows all the same. The next call of Seal then seals them.
    absl::FunctionRef<bool(size_t begin, size_t end)> on_late;
  };

  SliceStore(const Window& window, size_t thread_count)
      : window_(window), range_(window.Range()), threads_(thread_count) {}

  // Returns how many of the rows have no valid time.
  absl::StatusOr<size_t> Add(ColumnData times, size_t rows, size_t thread,
                             const Handlers& handlers) {
    OpenSlices& own = threads_[thread];
    const std::scoped_lock lock(own.mutex);
    const Ticks* values = times.As<Ticks>();
    size_t timeless = 0;
    for (size_t begin = 0, end = 1; begin < rows; begin = end++) {
      if (times.IsNull(begin) || !range_.Holds(values[begin])) {
        ++timeless;
        continue;
      }
      const Period period = window_.SliceOf(values[begin]);
      while (end < rows && period.Holds(values[end]) && !times.IsNull(end)) ++end;
      if (window_.IsInGap(period.start)) continue;
      if (period.start < sealed_until_) {
        if (!handlers.on_late(begin, end)) continue;
        has_stragglers_ = true;
      }
      NES_RETURN_IF_ERROR(handlers.add(RunIn(period.start, begin, end, own)));
    }
    return timeless;
  }

  // Seals the slices of which `watermark` has closed a window. Calls must not overlap.
  void Seal(Ticks watermark) {
    const Ticks until = window_.FirstOpenTime(watermark);
    if (!has_stragglers_.exchange(false) && until <= sealed_until_) return;
    sealed_until_ = std::max<Ticks>(sealed_until_, until);
    Release(sealed_until_);
  }

  // Treats the open slices as sealed, but takes further rows for them.
  void Flush() { Release(kEndOfTime); }

  // Moves the slices that have been sealed since the last call to `slices`.
  void Collect(Slices& slices) {
    const std::scoped_lock lock(mutex_);
    for (auto& [start, parts] : std::exchange(sealed_, {})) {
      held_ -= parts.size();
      std::ranges::move(parts, std::back_inserter(slices[start]));
    }
  }

  bool empty() const { return held_ == 0; }

  // REQUIRES: no other call overlaps this one.
  void ForEachOpen(absl::FunctionRef<void(Ticks, const Slice&)> visit) const {
    for (const OpenSlices& own : threads_) {
      for (const auto& [start, slice] : own.slices) visit(start, *slice);
    }
  }

 private:
  // One thread's share. The lock is contended only while slices are sealed.
  struct alignas(64) OpenSlices {
    std::mutex mutex;
    std::map<Ticks, std::shared_ptr<Slice>> slices;
    Ticks newest = kStartOfTime;  // The start of the one begun last.
  };

  Run RunIn(Ticks start, size_t begin, size_t end, OpenSlices& own) {
    Run run{.begin = begin, .end = end, .slice = own.slices[start], .previous = nullptr};
    if (run.slice != nullptr) return run;
    ++held_;
    const auto previous = own.slices.find(std::exchange(own.newest, start));
    if (previous != own.slices.end()) run.previous = previous->second.get();
    return run;
  }

  // All at once, or a slice could be collected without another thread's part of it.
  void Release(Ticks until) {
    Slices released;
    for (OpenSlices& own : threads_) {
      const std::scoped_lock lock(own.mutex);
      while (!own.slices.empty() && own.slices.begin()->first < until) {
        auto entry = own.slices.extract(own.slices.begin());
        released[entry.key()].push_back(std::move(entry.mapped()));
      }
    }
    const std::scoped_lock lock(mutex_);
    for (auto& [start, parts] : released)
      std::ranges::move(parts, std::back_inserter(sealed_[start]));
  }

  const Window window_;
  const Period range_;
  std::vector<OpenSlices> threads_;
  std::atomic<Ticks> sealed_until_ = kStartOfTime;
  std::atomic<bool> has_stragglers_ = false;
  std::atomic<size_t> held_ = 0;  // Open, or sealed and not yet collected.

  std::mutex mutex_;
  Slices sealed_;
};

}  // namespace nes
