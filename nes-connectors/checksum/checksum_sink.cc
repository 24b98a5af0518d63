#include <cstdint>
#include <memory>
#include <utility>

#include "absl/strings/str_cat.h"

#include "nes-connectors/file/file_sink.h"
#include "nes-runtime/output/sink.h"

namespace nes {
namespace {

class ChecksumSink final : public Sink {
 public:
  explicit ChecksumSink(std::unique_ptr<Sink> file) : file_(std::move(file)) {}

  // Empties the file at once, so that a query that fails leaves no earlier result in it.
  absl::Status Start(absl::string_view /*header*/, const std::stop_token& stop) override {
    return file_->Start("", stop);
  }

  absl::Status Write(absl::string_view bytes, const std::stop_token& /*stop*/) override {
    uint64_t lines = 0;
    int64_t sum = 0;
    for (const char byte : bytes) {
      lines += byte == '\n' ? 1 : 0;
      sum += static_cast<int8_t>(byte);
    }
    lines_ += lines;
    sum_ += static_cast<uint64_t>(sum);
    return absl::OkStatus();
  }

  absl::Status Finish(const std::stop_token& stop) override {
    constexpr absl::string_view kHeader =
        "COUNT:UINT64:NOT_NULLABLE,CHECKSUM:UINT64:NOT_NULLABLE\n";
    NES_RETURN_IF_ERROR(file_->Write(absl::StrCat(kHeader, lines_, ",", sum_, "\n"), stop));
    return file_->Finish(stop);
  }

  absl::StatusOr<Place> Settle(const std::stop_token& stop) override {
    NES_ASSIGN_OR_RETURN(Place place, file_->Settle(stop));
    place.numbers.push_back(static_cast<int64_t>(lines_));
    place.numbers.push_back(static_cast<int64_t>(sum_));
    return place;
  }

  absl::Status Resume(absl::string_view /*header*/, const Place& place,
                      const std::stop_token& stop) override {
    Place of_file = place;
    sum_ = of_file.Pop();
    lines_ = of_file.Pop();
    return file_->Resume("", of_file, stop);
  }

  bool has_transactions() const override { return true; }

 private:
  std::unique_ptr<Sink> file_;
  uint64_t lines_ = 0;
  uint64_t sum_ = 0;
};

absl::StatusOr<std::unique_ptr<Sink>> Open(const Options& options,
                                           const ConnectorContext& context) {
  NES_ASSIGN_OR_RETURN(std::unique_ptr<Sink> file,
                       OpenFileSink({.path = options.GetText("file_path")}, context.files));
  return std::make_unique<ChecksumSink>(std::move(file));
}

const SinkRegistration kChecksumSink(
    {
        .name = "Checksum",
        .summary = "When the query ends, writes a header and `count,sum`: the line feeds in the "
                   "rows' CSV text in upstream style, and the 64-bit sum of its signed bytes.",
        .options = {{.name = "file_path", .required = true, .summary = "The file to write."}},
        .fixed_options = {{"format", "CSV"}, {"style", "upstream"}},
    },
    Open);

}  // namespace
}  // namespace nes
