#include "nes-runtime/output/sink_outlet.h"

#include <utility>

#include "nes-common/status.h"

namespace nes {
namespace {

class SinkOutlet final : public Outlet {
 public:
  SinkOutlet(OpenedSink opened, Statistics& statistics)
      : encoder_(std::move(opened.encoder)),
        sink_(std::move(opened.sink)),
        statistics_(statistics) {}

  absl::Status Start(Wake /*wake*/) override {
    return sink_->Start(encoder_.format->Header(), stop_.get_token());
  }

  void Encode(const Batch& batch, Arena& arena, std::string& bytes) const override {
    encoder_.Encode(batch, arena, bytes);
  }

  absl::Status Write(std::vector<Chunk> chunks, Progress progress) override {
    uint64_t rows = 0;
    for (const Chunk& chunk : chunks) {
      NES_RETURN_IF_ERROR(sink_->Write(chunk.bytes, stop_.get_token()));
      rows += chunk.rows;
    }
    if (!chunks.empty()) NES_RETURN_IF_ERROR(sink_->Flush(stop_.get_token()));
    if (!chunks.empty()) statistics_.NoteLatency(chunks.front().arrival, rows);
    statistics_.rows_out += rows;
    if (!progress.ended || std::exchange(has_finished_, true)) return absl::OkStatus();
    if (progress.watermark == kEndOfTime) sink_->NoteRunOut();
    return sink_->Finish(stop_.get_token());
  }

  void Interrupt() override { stop_.request_stop(); }

 private:
  const SinkEncoder encoder_;
  std::unique_ptr<Sink> sink_;
  Statistics& statistics_;
  std::stop_source stop_;
  bool has_finished_ = false;
};

}  // namespace

std::unique_ptr<Outlet> MakeSinkOutlet(OpenedSink opened, Statistics& statistics) {
  return std::make_unique<SinkOutlet>(std::move(opened), statistics);
}

}  // namespace nes
