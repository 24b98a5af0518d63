#include <memory>

#include "nes-runtime/output/sink.h"

namespace nes {
namespace {

class VoidSink final : public Sink {
 public:
  absl::Status Start(absl::string_view /*header*/, const std::stop_token& /*stop*/) override {
    return absl::OkStatus();
  }

  absl::Status Write(absl::string_view /*bytes*/, const std::stop_token& /*stop*/) override {
    return absl::OkStatus();
  }

  bool discards_rows() const override { return true; }
};

const SinkRegistration kVoidSink(
    {.name = "Void", .summary = "Counts rows and discards them, without formatting them."},
    [](const Options&, const ConnectorContext&) -> absl::StatusOr<std::unique_ptr<Sink>> {
      return std::make_unique<VoidSink>();
    });

}  // namespace
}  // namespace nes
