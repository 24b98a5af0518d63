#include "nes-worker/links/channel_feed.h"

#include <utility>

#include "nes-common/data/batch_codec.h"
#include "nes-common/status.h"
#include "nes-runtime/dataflow/ended_feed.h"
#include "nes-worker/links/frame_store.h"

namespace nes {
namespace {

struct Channel {
  std::shared_ptr<ChannelReceiver> receiver;
  Schema schema;
  Progress progress;  // After the frames that have retired.
};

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
    progress = ProgressOf(*frame_).value_or(progress);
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
  ChannelFeed(Channel channel, bool is_resumed)
      : channel_(std::move(channel)), owes_progress_(is_resumed) {}

  void Start(Wake wake) override { channel_.receiver->Start(std::move(wake)); }

  std::unique_ptr<Task> Take() override {
    if (std::exchange(owes_progress_, false)) return MakeProgressTask(channel_.progress);
    absl::StatusOr<std::optional<proto::Frame>> next = channel_.receiver->Take();
    if (!next.ok()) return std::make_unique<FrameTask>(channel_, next.status());
    std::optional<proto::Frame>& frame = *next;
    return frame ? std::make_unique<FrameTask>(channel_, *std::move(frame)) : nullptr;
  }

  void Dismiss() override { channel_.receiver->Dismiss(); }
  FeedState Survey() const override { return {.outage = channel_.receiver->outage()}; }

 private:
  Channel channel_;
  bool owes_progress_;
};

}  // namespace

std::unique_ptr<Feed> MakeChannelFeed(std::shared_ptr<ChannelReceiver> receiver, Schema schema,
                                      std::optional<Progress> earlier) {
  Channel channel{std::move(receiver), std::move(schema), earlier.value_or(Progress())};
  channel.progress.silence.reset();  // A worker that is out of reach is not idle.
  return std::make_unique<ChannelFeed>(std::move(channel), earlier.has_value());
}

}  // namespace nes
