#pragma once

#include <functional>
#include <memory>
#include <string>

#include "absl/status/statusor.h"

#include "nes-runtime/output/output_format.h"
#include "nes-runtime/output/sink.h"

namespace nes {

// Turns rows into what a sink takes. Safe for concurrent use.
struct SinkEncoder {
  std::shared_ptr<const OutputFormat> format;
  bool discards_rows = false;

  void Encode(const Batch& batch, Arena& arena, std::string& bytes) const;
};

using SinkOpener = std::function<absl::StatusOr<std::unique_ptr<Sink>>()>;

// A sink that has yet to start.
struct OpenedSink {
  SinkEncoder encoder;
  std::unique_ptr<Sink> sink;
  SinkOpener reopen;
};

// If it `is_taken` by a query that is about to end, it is opened only as it starts.
absl::StatusOr<OpenedSink> OpenSink(const Connector& connector, const Schema& schema,
                                    ConnectorContext context, bool is_taken = false);

}  // namespace nes
