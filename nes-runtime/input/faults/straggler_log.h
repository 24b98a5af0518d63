#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <utility>

#include "nes-common/data/batch.h"
#include "nes-runtime/input/faults/reject_file.h"
#include "nes-runtime/statistics.h"

namespace nes {

// Writes down the rows that reach an operator after it has moved past their time. Their records
// were parsed on another worker, so it shows what the operator gets. Safe for concurrent use.
class StragglerLog {
 public:
  // `statistics` must outlive the log, which tells it of any trouble with the file.
  StragglerLog(std::shared_ptr<RejectFile> file, Statistics& statistics)
      : file_(std::move(file)), statistics_(statistics) {}

  // Before the first rows.
  void Start() { Note(file_->Start()); }

  // The rows [begin, end) of a batch whose first columns follow `schema`.
  void Write(const Schema& schema, const Batch& batch, size_t begin, size_t end);

 private:
  void Note(const absl::Status& outcome);

  const std::shared_ptr<RejectFile> file_;
  Statistics& statistics_;
};

}  // namespace nes
