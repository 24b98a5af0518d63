#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>

#include "nes-common/data/schema.h"
#include "nes-runtime/dataflow/outlet.h"
#include "nes-worker/sharing/result_codec.h"

namespace nes {

// The rows that a stage has for the dataflows of its own worker. Once none of them is left, its
// outlet is satisfied, and so the stage winds down. Safe for concurrent use.
class StageOutput {
 public:
  struct Entrance {
    std::unique_ptr<SharedResults::Reader> reader;
    Progress progress;  // Before the reader's first parcel.
  };

  // With `has_starts`, the first column is where a row's window or slice starts.
  StageOutput(Schema schema, bool has_starts, uint64_t quota)
      : schema_(std::move(schema)),
        has_starts_(has_starts),
        results_(std::make_shared<SharedResults>(quota)) {}

  // Call it once. This must outlive the outlet.
  std::unique_ptr<Outlet> MakeOutlet();

  // Nothing once it has ended, or has been deserted.
  std::optional<Entrance> Enter();
  bool is_closed() const;

  SharedResults& results() const { return *results_; }

  // Of the rows that have been published, or are about to be.
  Ticks greatest_start() const { return greatest_start_; }

 private:
  class BroadcastOutlet;

  const Schema schema_;
  const bool has_starts_;
  const std::shared_ptr<SharedResults> results_;
  std::atomic<Ticks> greatest_start_ = kStartOfTime;

  mutable std::mutex mutex_;  // Taken under dataflows' locks, so nothing is published under it.
  Progress published_;
  bool is_closed_ = false;
};

}  // namespace nes
