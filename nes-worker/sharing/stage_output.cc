#include "nes-worker/sharing/stage_output.h"

#include <algorithm>
#include <string>
#include <vector>

#include "nes-common/data/batch_codec.h"

namespace nes {

class StageOutput::BroadcastOutlet final : public Outlet {
 public:
  explicit BroadcastOutlet(StageOutput& output) : output_(output), results_(*output.results_) {}

  absl::Status Start(Wake wake) override {
    results_.SetProducer(std::move(wake));
    return absl::OkStatus();
  }

  void Encode(const Batch& batch, Arena& /*arena*/, std::string& bytes) const override {
    if (output_.has_starts_) NoteStarts({batch.columns[0].As<Ticks>(), batch.size});
    EncodeBatch(output_.schema_, batch, bytes);
  }

  absl::Status Write(std::vector<Chunk> chunks, Progress progress) override {
    std::unique_lock lock(output_.mutex_);
    const Progress before = output_.published_;
    if (progress.ended) output_.is_closed_ = true;
    lock.unlock();
    for (Chunk& chunk : chunks) {
      results_.Publish(std::make_shared<ResultCodec::Parcel>(
          std::move(chunk.bytes), &chunk == &chunks.back() ? progress : before, chunk.arrival));
    }
    lock.lock();
    output_.published_ = progress;
    return absl::OkStatus();
  }

  bool relays_progress() const override { return true; }

  absl::StatusOr<Backlog> backlog() const override {
    return results_.is_wanted() || output_.is_closed() ? Backlog::kNone : Backlog::kFull;
  }

  bool is_satisfied() const override {
    const std::scoped_lock lock(output_.mutex_);
    const bool is_deserted = results_.is_deserted();
    if (is_deserted) output_.is_closed_ = true;
    return is_deserted;
  }

 private:
  void NoteStarts(absl::Span<const Ticks> starts) const {
    const Ticks greatest = std::ranges::max(starts);
    Ticks known = output_.greatest_start_;
    while (known < greatest && !output_.greatest_start_.compare_exchange_weak(known, greatest)) {
    }
  }

  StageOutput& output_;
  SharedResults& results_;
};

std::unique_ptr<Outlet> StageOutput::MakeOutlet() {
  return std::make_unique<BroadcastOutlet>(*this);
}

std::optional<StageOutput::Entrance> StageOutput::Enter() {
  const std::scoped_lock lock(mutex_);
  if (is_closed_) return std::nullopt;
  return Entrance{results_->AddReader(), published_};
}

bool StageOutput::is_closed() const {
  const std::scoped_lock lock(mutex_);
  return is_closed_;
}

}  // namespace nes
