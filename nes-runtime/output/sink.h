// What a sink connector implements. A sink only moves bytes; a format makes them.
#pragma once

#include <memory>
#include <stop_token>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

#include "nes-common/options.h"
#include "nes-common/registry.h"
#include "nes-plan/connector.h"
#include "nes-runtime/connector_context.h"

namespace nes {

// Calls do not overlap. One that has to wait calls AnnounceLongWait, and gives up soon after `stop`
// is requested.
class Sink {
 public:
  virtual ~Sink() = default;

  // The query starts. `header` goes first, if this sink is one that begins with a header.
  virtual absl::Status Start(absl::string_view header, const std::stop_token& stop) = 0;

  // Whole records. When this returns they have left the process, so there is nothing to flush.
  virtual absl::Status Write(absl::string_view bytes, const std::stop_token& stop) = 0;

  // No more rows follow: the input has run out, or the query was stopped. Not called if it failed.
  virtual absl::Status Finish(const std::stop_token& /*stop*/) { return absl::OkStatus(); }

  // If so, rows are only counted, and what Write gets has no meaning.
  virtual bool discards_rows() const { return false; }
};

struct SinkConnector {
  std::string name;
  // Checks what it can, but changes nothing that exists: the query may never start.
  absl::StatusOr<std::unique_ptr<Sink>> (*open)(const Options& options,
                                                const ConnectorContext& context) = nullptr;
};

// Makes a sink known to the binder and to workers. Define one as a constant at namespace scope.
struct SinkRegistration {
  SinkRegistration(const Declaration& declaration, decltype(SinkConnector::open) open) {
    DeclareConnector(Direction::kSink, declaration);
    Registry<SinkConnector>::Add({.name = declaration.name, .open = open});
  }
};

}  // namespace nes
