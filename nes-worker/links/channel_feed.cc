#include "nes-worker/links/channel_feed.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "nes-common/data/batch_codec.h"
#include "nes-common/status.h"
#include "nes-runtime/metronome.h"
#include "nes-worker/links/frame_store.h"

namespace nes {
namespace {

constexpr absl::Duration kOutageCheck = absl::Milliseconds(250);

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

  Instant arrival() const override { return frame_.ok() ? ArrivalOf(*frame_) : kUnknownInstant; }

 private:
  Channel& channel_;
  absl::StatusOr<proto::Frame> frame_;
};

// Has no rows, and tells of the channel's progress in another light.
class RemarkTask final : public Task {
 public:
  using Remark = std::function<Progress(Progress)>;

  RemarkTask(const Channel& channel, Remark remark)
      : channel_(channel), remark_(std::move(remark)) {}

  absl::Status Run(Thread& /*thread*/, Pipeline /*pipeline*/) override { return absl::OkStatus(); }

  absl::StatusOr<Progress> Retire(absl::Status /*outcome*/) override {
    return channel_.progress.ended ? channel_.progress : remark_(channel_.progress);
  }

 private:
  const Channel& channel_;
  const Remark remark_;
};

Progress AfterOutage(std::optional<absl::Duration> cut_off_for, Progress progress) {
  progress.silence = cut_off_for;
  progress.is_cut_off = cut_off_for.has_value();
  return progress;
}

Progress AfterRunningOut(const Progress& progress) {
  Progress last = Progress::OfNothing();
  last.last_watermark = progress.last_watermark;
  if (progress.watermark != kEndOfTime)
    last.last_watermark = std::max(last.last_watermark, progress.watermark);
  last.is_live = progress.is_live;
  return last;
}

class ChannelFeed : public Feed {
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
  FeedState Survey() const override { return {.outage = channel_.receiver->outage()}; }

 protected:
  const Channel& channel() const { return channel_; }

 private:
  Channel channel_;
};

class DurableChannelFeed final : public ChannelFeed {
 public:
  DurableChannelFeed(Channel channel, const DurableChannel& durable)
      : ChannelFeed(std::move(channel)),
        max_wait_(durable.max_wait),
        io_(durable.io),
        owes_progress_(durable.earlier.has_value()) {}

  void Start(Wake wake) override {
    if (max_wait_ != absl::InfiniteDuration()) metronome_.emplace(io_, kOutageCheck, wake);
    ChannelFeed::Start(std::move(wake));
  }

  std::unique_ptr<Task> Take() override {
    if (std::exchange(owes_progress_, false)) return TellOfOutage(std::nullopt);
    if (has_given_up_) return nullptr;
    if (std::unique_ptr<Task> task = ChannelFeed::Take()) {
      has_told_of_outage_ = false;
      cut_off_for_.reset();
      return task;
    }
    has_given_up_ = gives_up_;
    if (has_given_up_) return std::make_unique<RemarkTask>(channel(), AfterRunningOut);
    const absl::Duration outage = channel().receiver->outage();
    // A sender that is back is waited for again, though it has had nothing to send.
    if (outage == absl::ZeroDuration()) return cut_off_for_ ? TellOfOutage(std::nullopt) : nullptr;
    // It changes each second, so that a worker further on hears of it again after its own outage.
    const auto cut_off_for =
        outage < max_wait_ ? std::nullopt : std::optional(absl::Trunc(outage, absl::Seconds(1)));
    return has_told_of_outage_ && cut_off_for == cut_off_for_ ? nullptr : TellOfOutage(cut_off_for);
  }

  void RunOut() override { gives_up_ = true; }

 private:
  std::unique_ptr<Task> TellOfOutage(std::optional<absl::Duration> cut_off_for) {
    has_told_of_outage_ = true;
    cut_off_for_ = cut_off_for;
    return std::make_unique<RemarkTask>(channel(), std::bind_front(AfterOutage, cut_off_for));
  }

  const absl::Duration max_wait_;
  IoPool& io_;
  std::optional<Metronome> metronome_;
  bool owes_progress_;
  bool has_told_of_outage_ = false;  // Since the last frame.
  std::optional<absl::Duration> cut_off_for_;
  bool gives_up_ = false;
  bool has_given_up_ = false;
};

}  // namespace

std::unique_ptr<Feed> MakeChannelFeed(std::shared_ptr<ChannelReceiver> receiver, Schema schema) {
  return std::make_unique<ChannelFeed>(Channel{std::move(receiver), std::move(schema), {}});
}

std::unique_ptr<Feed> MakeChannelFeed(std::shared_ptr<ChannelReceiver> receiver, Schema schema,
                                      const DurableChannel& durable) {
  return std::make_unique<DurableChannelFeed>(
      Channel{std::move(receiver), std::move(schema), durable.earlier.value_or(Progress())},
      durable);
}

}  // namespace nes
