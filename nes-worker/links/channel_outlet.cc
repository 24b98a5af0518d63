#include "nes-worker/links/channel_outlet.h"

#include <utility>

#include "nes-common/data/batch_codec.h"
#include "nes-common/status.h"

namespace nes {
namespace {

constexpr size_t kLargestPayload = kLargestMessage - (1 << 20);

void WriteProgress(const Progress& progress, proto::Frame& frame) {
  frame.set_watermark(progress.watermark);
  frame.set_last(progress.ended);
  frame.set_is_live(progress.is_live);
  if (progress.last_watermark != kStartOfTime) frame.set_last_watermark(progress.last_watermark);
  if (progress.silence) frame.set_silent_microseconds(absl::ToInt64Microseconds(*progress.silence));
}

class ChannelOutlet final : public Outlet {
 public:
  ChannelOutlet(Endpoint& endpoint, ChannelSender::Destination destination, Schema schema,
                Traffic& traffic)
      : endpoint_(endpoint),
        destination_(std::move(destination)),
        schema_(std::move(schema)),
        traffic_(traffic) {}

  // The first frame, though empty, names the channel, so that the receiver can tell when it breaks.
  absl::Status Start(Wake wake) override {
    sender_ = std::make_unique<ChannelSender>(endpoint_, destination_, std::move(wake));
    traffic_.bytes += sender_->Send({});
    return absl::OkStatus();
  }

  void Encode(const Batch& batch, Arena& /*arena*/, std::string& bytes) const override {
    EncodeBatch(schema_, batch, bytes);
  }

  absl::Status Write(std::vector<Chunk> chunks, Progress progress) override {
    const bool has_progressed = std::exchange(sent_, progress) != progress;
    if (has_progressed && chunks.empty()) chunks.emplace_back();
    for (Chunk& chunk : chunks) {
      if (chunk.bytes.size() > kLargestPayload) {
        return InvalidInput(
            "A batch of %d rows takes %d MiB, and a link carries %d at a time. Select less text.",
            chunk.rows, chunk.bytes.size() >> 20, kLargestPayload >> 20);
      }
      proto::Frame frame;
      frame.set_batches(std::move(chunk.bytes));
      if (has_progressed && &chunk == &chunks.back()) WriteProgress(progress, frame);
      traffic_.rows += chunk.rows;
      traffic_.bytes += sender_->Send(std::move(frame));
    }
    return absl::OkStatus();
  }

  absl::StatusOr<Backlog> backlog() const override {
    NES_ASSIGN_OR_RETURN(const uint64_t frames, sender_->unconsumed());
    if (frames >= kChannelCredit) return Backlog::kFull;
    return frames > 0 ? Backlog::kSome : Backlog::kNone;
  }

  bool is_satisfied() const override { return sender_->is_satisfied(); }

 private:
  Endpoint& endpoint_;
  const ChannelSender::Destination destination_;
  const Schema schema_;
  Traffic& traffic_;
  std::unique_ptr<ChannelSender> sender_;
  Progress sent_;
};

}  // namespace

std::unique_ptr<Outlet> MakeChannelOutlet(Endpoint& endpoint,
                                          ChannelSender::Destination destination, Schema schema,
                                          Traffic& traffic) {
  return std::make_unique<ChannelOutlet>(endpoint, std::move(destination), std::move(schema),
                                         traffic);
}

}  // namespace nes
