#include "nes-worker/links/channel_feed.h"

#include <algorithm>
#include <utility>

#include "nes-common/data/batch_codec.h"
#include "nes-common/status.h"

namespace nes {
namespace {

struct Channel {
  std::shared_ptr<ChannelReceiver> receiver;
  Schema schema;
  Progress progress;  // After the frames that have retired.
};

Progress ReadProgress(const proto::Frame& frame) {
  Progress progress{.watermark = frame.watermark(),
                    .is_live = frame.is_live(),
                    .is_suspended = frame.is_suspended()};
  if (frame.has_whole_from()) progress.whole_from = frame.whole_from();
  if (frame.has_last_watermark()) progress.last_watermark = frame.last_watermark();
  if (frame.has_silent_microseconds()) {
    const uint64_t silence = std::min<uint64_t>(frame.silent_microseconds(), kLargestTime);
    progress.silence = absl::Microseconds(static_cast<int64_t>(silence));
  }
  return progress;
}

class FrameTask final : public Task {
 public:
  // An error stands for a channel that broke here.
  FrameTask(Channel& channel, absl::StatusOr<proto::Frame> frame)
      : channel_(channel), frame_(std::move(frame)) {}

  absl::Status Run(Thread& thread, Pipeline pipeline) override {
    NES_RETURN_IF_ERROR(frame_.status());
    return DecodeBatches(channel_.schema, frame_->batches(), thread.arena, [&](const Batch& batch) {
      Rows rows = Rows::Of(batch, thread.arena);
      return pipeline(rows);
    });
  }

  absl::StatusOr<Progress> Retire(absl::Status outcome) override {
    NES_RETURN_IF_ERROR(frame_.status());
    NES_RETURN_IF_ERROR(outcome);
    Progress& progress = channel_.progress;
    if (frame_->has_watermark()) progress = ReadProgress(*frame_);
    progress.ended = frame_->last();
    channel_.receiver->Consume(frame_->sequence());
    return progress;
  }

 private:
  Channel& channel_;
  absl::StatusOr<proto::Frame> frame_;
};

class ChannelFeed final : public Feed {
 public:
  explicit ChannelFeed(Channel channel) : channel_(std::move(channel)) {}

  void Start(Wake wake) override { channel_.receiver->Start(std::move(wake)); }

  std::unique_ptr<Task> Take() override {
    absl::StatusOr<std::optional<proto::Frame>> next = channel_.receiver->Take();
    if (!next.ok()) return std::make_unique<FrameTask>(channel_, next.status());
    std::optional<proto::Frame>& frame = *next;
    return frame ? std::make_unique<FrameTask>(channel_, *std::move(frame)) : nullptr;
  }

  void Dismiss() override { channel_.receiver->Dismiss(); }

 private:
  Channel channel_;
};

}  // namespace

std::unique_ptr<Feed> MakeChannelFeed(std::shared_ptr<ChannelReceiver> receiver, Schema schema) {
  return std::make_unique<ChannelFeed>(
      Channel{.receiver = std::move(receiver), .schema = std::move(schema)});
}

}  // namespace nes
