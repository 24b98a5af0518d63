#include "nes-runtime/output/sink_outlet.h"

#include <utility>

#include "nes-runtime/output/output_format.h"
#include "nes-runtime/output/sink.h"

namespace nes {
namespace {

class SinkOutlet final : public Outlet {
 public:
  SinkOutlet(std::unique_ptr<OutputFormat> format, std::unique_ptr<Sink> sink,
             Statistics& statistics)
      : format_(std::move(format)),
        sink_(std::move(sink)),
        discards_rows_(sink_->discards_rows()),
        statistics_(statistics) {}

  absl::Status Start(Wake /*wake*/) override {
    return sink_->Start(format_->Header(), stop_.get_token());
  }

  void Encode(const Batch& batch, Arena& arena, std::string& bytes) const override {
    if (discards_rows_) {
      bytes += '\n';  // A batch that adds no bytes would not be counted.
    } else {
      format_->Encode(batch, arena, bytes);
    }
  }

  absl::Status Write(std::vector<Chunk> chunks, Progress progress) override {
    for (const Chunk& chunk : chunks) {
      NES_RETURN_IF_ERROR(sink_->Write(chunk.bytes, stop_.get_token()));
      statistics_.rows_out += chunk.rows;
    }
    if (!progress.ended || std::exchange(has_finished_, true)) return absl::OkStatus();
    return sink_->Finish(stop_.get_token());
  }

  void Interrupt() override { stop_.request_stop(); }

 private:
  std::unique_ptr<OutputFormat> format_;
  std::unique_ptr<Sink> sink_;
  const bool discards_rows_;
  Statistics& statistics_;
  std::stop_source stop_;
  bool has_finished_ = false;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Outlet>> OpenSinkOutlet(const Connector& connector,
                                                       const Schema& schema,
                                                       const ConnectorContext& context,
                                                       Statistics& statistics) {
  NES_ASSIGN_OR_RETURN(const auto* type, Registry<SinkConnector>::Get(connector.type, "sink"));
  NES_ASSIGN_OR_RETURN(const auto* format,
                       Registry<OutputFormatFactory>::Get(connector.format(), "output format"));
  NES_ASSIGN_OR_RETURN(std::unique_ptr<Sink> sink, type->open(connector.options, context));
  return std::make_unique<SinkOutlet>(format->create(connector.options, schema), std::move(sink),
                                      statistics);
}

}  // namespace nes
