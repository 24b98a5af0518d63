#include "nes-common/file/file_descriptor.h"
#include "nes-runtime/output/sink.h"

namespace nes {
namespace {

class PrintSink final : public Sink {
 public:
  explicit PrintSink(bool has_header) : has_header_(has_header) {}

  absl::Status Start(absl::string_view header, const std::stop_token& stop) override {
    return has_header_ ? Write(header, stop) : absl::OkStatus();
  }

  absl::Status Write(absl::string_view bytes, const std::stop_token& stop) override {
    return WriteToStandardOutput(bytes, stop);
  }

 private:
  bool has_header_;
};

const SinkRegistration kPrintSink(
    {
        .name = "Print",
        .summary = "Writes to its worker's standard output, which in `nebuli run` is your own.",
        .options = {{.name = "header",
                     .kind = OptionKind::kBoolean,
                     .default_value = "false",
                     .summary = "Begin with the format's header."}},
    },
    [](const Options& options, const ConnectorContext&) -> absl::StatusOr<std::unique_ptr<Sink>> {
      return std::make_unique<PrintSink>(options.GetBoolean("header"));
    });

}  // namespace
}  // namespace nes
