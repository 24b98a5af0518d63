#pragma once

#include <atomic>
#include <memory>
#include <optional>

#include "absl/time/time.h"

#include "nes-runtime/dataflow/feed.h"
#include "nes-runtime/metronome.h"

namespace nes {

// Tells an operator when to report early: once in each interval in which it has had rows.
class ReportTimer {
 public:
  ReportTimer(IoPool& io, absl::Duration interval) : io_(io), interval_(interval) {}

  void Start(const Wake& wake);

  // These are safe for concurrent use.
  void NoteRows() { flags_->has_rows = true; }
  bool is_due() const { return flags_->is_due; }
  void NoteReport() { flags_->is_due = false; }

 private:
  struct Flags {
    std::atomic<bool> has_rows = false;
    std::atomic<bool> is_due = false;
  };

  IoPool& io_;
  const absl::Duration interval_;
  const std::shared_ptr<Flags> flags_ = std::make_shared<Flags>();
  std::optional<Metronome> metronome_;
};

}  // namespace nes
