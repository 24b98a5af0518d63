#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "absl/time/time.h"

#include "nebuli/shell/input/signals.h"

namespace nes {

// Where the shell's input comes from.
class LineSource {
 public:
  struct Line {
    enum class Kind : uint8_t { kText, kInterrupted, kEnd };

    Kind kind = Kind::kText;
    std::string text;  // With its line feed. After an interruption, what was typed.
  };

  // How often `on_idle` is called while there is no input. It may print.
  static constexpr absl::Duration kIdleInterval = absl::Milliseconds(100);

  virtual ~LineSource() = default;

  // `unfinished` is the statement that the line continues, if any.
  virtual absl::StatusOr<Line> Read(absl::string_view unfinished) = 0;

  // Adds to the history, if there is one.
  virtual void Remember(const std::string& /*entry*/) {}
};

// Standard input, without prompts. `signals` must outlive the result.
std::unique_ptr<LineSource> MakePlainInput(Signals& signals, std::function<void()> on_idle);

}  // namespace nes
