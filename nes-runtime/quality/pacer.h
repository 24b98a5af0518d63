#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <optional>
#include <string>

#include "nes-plan/quality/quality.h"
#include "nes-runtime/job_order.h"
#include "nes-runtime/quality/valve.h"

namespace nes {

// Turns a query's Quality into decisions for one of its fragments: how urgent its work is, how
// large its blocks are and, through its valve, which rows it drops. Safe for concurrent use.
class Pacer {
 public:
  // The last two are as for a Valve.
  Pacer(Quality quality, Shedder& shedder, const std::string& link);

  // Null unless the query may shed.
  Valve* valve() { return valve_ ? &*valve_ : nullptr; }

  // Of work on input that has arrived then, which may be unknown.
  Urgency UrgencyOf(Instant arrival, Instant now) const;

  // The largest block that would take no more than a small part of the latency goal. Larger ones
  // give more throughput. It is a power of two, and so changes seldom.
  size_t train_bytes() const { return train_bytes_; }

  // Of the live input that has been worked on.
  void NoteInput(uint64_t bytes);
  void NoteExpense(const Expense& expense, Instant now);

 private:
  const Quality quality_;
  std::optional<Valve> valve_;
  std::atomic<size_t> train_bytes_;

  mutable std::mutex mutex_;
  Instant faded_;
  double busy_seconds_ = 0;  // These two fade, so that they are about those of the last second.
  double input_bytes_ = 0;
  uint64_t new_bytes_ = 0;  // Whose expense is yet to be noted.
};

}  // namespace nes
