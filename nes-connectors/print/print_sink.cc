#include <chrono>
#include <condition_variable>
#include <mutex>

#include "nes-common/file/file_descriptor.h"
#include "nes-connectors/live/waiting.h"
#include "nes-runtime/output/sink.h"

namespace nes {
namespace {

class PrintSink final : public Sink {
 public:
  explicit PrintSink(const Options& options)
      : has_header_(options.GetBoolean("header")), pause_(options.GetInteger("ingestion")) {}

  absl::Status Start(absl::string_view header, const std::stop_token& stop) override {
    return has_header_ ? WriteToStandardOutput(header, stop) : absl::OkStatus();
  }

  absl::Status Write(absl::string_view bytes, const std::stop_token& stop) override {
    NES_RETURN_IF_ERROR(WriteToStandardOutput(bytes, stop));
    return pause_.count() > 0 ? Pause(absl::FromChrono(pause_), stop) : absl::OkStatus();
  }

 private:
  bool has_header_;
  std::chrono::milliseconds pause_;
};

const SinkRegistration kPrintSink(
    {
        .name = "Print",
        .summary = "Writes to its worker's standard output, which in `nebuli run` is your own.",
        .options =
            {{.name = "header",
              .kind = OptionKind::kBoolean,
              .default_value = "false",
              .summary = "Begin with the format's header."},
             {.name = "ingestion",
              .kind = OptionKind::kInteger,
              .most = 60'000,
              .default_value = "0",
              .summary =
                  "Milliseconds to pause after each batch of rows, to play a slow receiver."}},
    },
    [](const Options& options, const ConnectorContext&) -> absl::StatusOr<std::unique_ptr<Sink>> {
      return std::make_unique<PrintSink>(options);
    });

}  // namespace
}  // namespace nes
