#pragma once

#include <memory>

#include "absl/status/statusor.h"

#include "nes-plan/operators/source.h"
#include "nes-runtime/input/format/record_stream.h"
#include "nes-runtime/input/source.h"

namespace nes {

// A source that has yet to start, and the way from its bytes to records.
struct OpenedInput {
  std::unique_ptr<Source> source;
  RecordStream records;
};

// Looks at the start of a finite source now, so that what detection finds depends on no block size,
// and its errors come before the query has changed anything.
absl::StatusOr<OpenedInput> OpenInput(const plan::Source& source, const ConnectorContext& context);

}  // namespace nes
