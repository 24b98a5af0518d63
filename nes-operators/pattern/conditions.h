#pragma once

#include <memory>
#include <vector>

#include "absl/status/status.h"

#include "nes-operators/pattern/registers.h"
#include "nes-runtime/rows.h"

namespace nes {

// For each variable, a transform that keeps a row of registers if its condition holds. Null for one
// that has none.
using CompiledConditions = std::vector<std::unique_ptr<const Transform>>;

// Tells whether a row fits a variable of a pattern. Not safe for concurrent use.
class Conditions {
 public:
  // `registers` must outlive it.
  Conditions(const plan::Match& match, const Registers& registers, CompiledConditions compiled);

  // `cells` are those of the partial match that would take the row. It is false after an error.
  bool Fits(size_t variable, const OfferedRow& row, const Cells& cells) {
    const Test& test = tests_[variable];
    if (test.flag_column) {
      const ColumnData& flags = row.batch.columns[*test.flag_column];
      if (flags.IsNull(row.index) || flags.As<uint8_t>()[row.index] == 0) return false;
    }
    return test.code == nullptr || Run(variable, row, cells);
  }

  // The first error of any condition.
  const absl::Status& status() const { return status_; }

  // Whether no condition could ever tell two partial matches apart.
  bool AreAlike(const Cells& one, const Cells& other) const;

 private:
  struct Test {
    std::optional<size_t> flag_column;
    std::unique_ptr<const Transform> code;
    std::vector<size_t> reads;
  };

  bool Run(size_t variable, const OfferedRow& row, const Cells& cells);

  const Registers& registers_;
  std::vector<Test> tests_;
  std::vector<size_t> telling_;  // The registers whose present values some condition may read.

  Cells previews_;
  std::vector<ColumnData> columns_;
  Arena arena_;
  absl::Status status_;
};

}  // namespace nes
