#include "nes-worker/links/channel_outlet.h"

#include <utility>
#include <vector>

#include "nes-common/data/batch_codec.h"
#include "nes-common/status.h"
#include "nes-operators/key_hash.h"

namespace nes {
namespace {

constexpr size_t kLargestPayload = kLargestMessage - (1 << 20);

void WriteProgress(const Progress& progress, proto::Frame& frame) {
  frame.set_watermark(progress.watermark);
  frame.set_last(progress.ended);
  frame.set_is_live(progress.is_live);
  frame.set_is_suspended(progress.is_suspended);
  if (progress.whole_from != kStartOfTime) frame.set_whole_from(progress.whole_from);
  if (progress.last_watermark != kStartOfTime) frame.set_last_watermark(progress.last_watermark);
  if (progress.silence) frame.set_silent_microseconds(absl::ToInt64Microseconds(*progress.silence));
}

Selection SelectShare(const plan::Share& share, const Schema& schema, const Batch& batch,
                      Arena& arena) {
  Schema keys;
  std::vector<ColumnData> columns;
  for (const size_t column : share.key_columns) {
    keys.push_back(schema[column]);
    columns.push_back(batch.columns[column]);
  }
  const absl::Span<uint64_t> hashes(arena.Allocate<uint64_t>(batch.size), batch.size);
  HashKeys(keys, columns, 0, hashes);
  Selection own{.rows = arena.Allocate<uint32_t>(batch.size)};
  for (size_t row = 0; row < batch.size; ++row) {
    // By its middle bits, since the receiver's tables go by the others.
    const uint64_t fraction = static_cast<uint16_t>(hashes[row] >> 20);
    own.rows[own.size] = row;
    own.size += (fraction * share.count) >> 16 == share.index ? 1 : 0;
  }
  return own;
}

class ChannelOutlet final : public Outlet {
 public:
  ChannelOutlet(std::unique_ptr<ChannelSender> sender, Schema schema, plan::Share share,
                Traffic& traffic)
      : sender_(std::move(sender)),
        schema_(std::move(schema)),
        share_(std::move(share)),
        traffic_(traffic) {}

  // The first frame, though empty, names the channel, so that the receiver can tell when it breaks.
  absl::Status Start(Wake wake) override {
    sender_->Start(std::move(wake));
    traffic_.bytes += sender_->Send({});
    return absl::OkStatus();
  }

  Batch Select(const Batch& batch, Arena& arena) const override {
    if (share_.count == 1) return batch;
    const Selection own = SelectShare(share_, schema_, batch, arena);
    const Batch selected = AllocateColumnList(schema_.size(), own.size, arena);
    for (size_t column = 0; column < schema_.size(); ++column) {
      selected.columns[column] = Gather(schema_[column], batch.columns[column], own, arena);
    }
    return selected;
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
  const std::unique_ptr<ChannelSender> sender_;
  const Schema schema_;
  const plan::Share share_;
  Traffic& traffic_;
  Progress sent_;
};

}  // namespace

std::unique_ptr<Outlet> MakeChannelOutlet(std::unique_ptr<ChannelSender> sender, Schema schema,
                                          plan::Share share, Traffic& traffic) {
  return std::make_unique<ChannelOutlet>(std::move(sender), std::move(schema), std::move(share),
                                         traffic);
}

}  // namespace nes
