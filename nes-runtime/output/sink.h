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
#include "nes-runtime/output/output_format.h"
#include "nes-runtime/place.h"

namespace nes {

// Calls do not overlap. One that has to wait calls AnnounceLongWait, and gives up soon after `stop`
// is requested.
class Sink {
 public:
  virtual ~Sink() = default;

  // The query starts. `header` goes first, if this sink is one that begins with a header.
  virtual absl::Status Start(absl::string_view header, const std::stop_token& stop) = 0;

  // Whole records. It may gather them until the next Flush.
  virtual absl::Status Write(absl::string_view bytes, const std::stop_token& stop) = 0;

  // No further rows wait for now, so those that it has must leave the process. It comes before each
  // Finish and Settle.
  virtual absl::Status Flush(const std::stop_token& /*stop*/) { return absl::OkStatus(); }

  // No more rows follow: the input has run out, or the query was stopped. Not called if it failed.
  virtual absl::Status Finish(const std::stop_token& /*stop*/) { return absl::OkStatus(); }

  // Before Finish, if the input has run out.
  virtual void NoteRunOut() {}

  // The next three are only for durable queries.

  // Makes what it has been given last through a power cut, and says where that ends.
  virtual absl::StatusOr<Place> Settle(const std::stop_token& /*stop*/) { return Place(); }

  // In place of Start, after a restart. It then gets again what it was given after `place`.
  virtual absl::Status Resume(absl::string_view /*header*/, const Place& /*place*/,
                              const std::stop_token& stop) {
    return Start("", stop);
  }

  // Whether Resume takes those rows back, so that none is doubled.
  virtual bool has_transactions() const { return false; }

  // If so, rows are only counted, and what Write gets has no meaning.
  virtual bool discards_rows() const { return false; }
};

struct SinkConnector {
  std::string name;
  // Checks what it can, but changes nothing that exists: the query may never start.
  absl::StatusOr<std::unique_ptr<Sink>> (*open)(const Options& options,
                                                const ConnectorContext& context) = nullptr;

  // For a sink that takes other bytes than its format makes, such as messages. Null for any other.
  absl::StatusOr<std::unique_ptr<OutputFormat>> (*adapt)(std::unique_ptr<OutputFormat> format,
                                                         const Options& options,
                                                         const Schema& schema) = nullptr;
};

// Makes a sink known to the binder and to workers. Define one as a constant at namespace scope.
struct SinkRegistration {
  SinkRegistration(const Declaration& declaration, decltype(SinkConnector::open) open,
                   decltype(SinkConnector::adapt) adapt = nullptr) {
    DeclareConnector(Direction::kSink, declaration);
    Registry<SinkConnector>::Add({.name = declaration.name, .open = open, .adapt = adapt});
  }
};

}  // namespace nes
