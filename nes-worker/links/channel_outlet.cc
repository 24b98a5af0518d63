#include "nes-worker/links/channel_outlet.h"

#include <utility>
#include <vector>

#include "nes-common/data/batch_codec.h"
#include "nes-common/data/key_hash.h"
#include "nes-common/status.h"

namespace nes {
namespace {

constexpr size_t kLargestPayload = kLargestMessage - (1 << 20);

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
  ChannelOutlet(std::shared_ptr<ChannelSender> sender, std::shared_ptr<FrameStore> store,
                Schema schema, plan::Share share, Traffic& traffic)
      : sender_(std::move(sender)),
        store_(std::move(store)),
        schema_(std::move(schema)),
        share_(std::move(share)),
        traffic_(traffic) {}

  absl::Status Start(Wake wake) override {
    store_->SetReader([weak = std::weak_ptr(sender_)] {
      if (const std::shared_ptr<ChannelSender> sender = weak.lock()) sender->Pump();
    });
    sender_->Start(std::move(wake));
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
    for (const Chunk& chunk : chunks) {
      if (chunk.bytes.size() > kLargestPayload) {
        return InvalidInput(
            "A batch of %d rows takes %d MiB, and a link carries %d at a time. Select less text.",
            chunk.rows, chunk.bytes.size() >> 20, kLargestPayload >> 20);
      }
      traffic_.rows += chunk.rows;
      traffic_.bytes += chunk.bytes.size();
      if (traffic_.on_rows) traffic_.on_rows(chunk.arrival, chunk.rows);
    }
    store_->Add(std::move(chunks), progress);
    return absl::OkStatus();
  }

  absl::StatusOr<Backlog> backlog() const override {
    NES_RETURN_IF_ERROR(sender_->status());
    return store_->backlog();
  }

  double MeasureQueueing(Instant now) const override { return store_->MeasureQueueing(now); }
  bool relays_progress() const override { return true; }
  bool is_satisfied() const override { return sender_->is_satisfied(); }

 private:
  const std::shared_ptr<ChannelSender> sender_;
  const std::shared_ptr<FrameStore> store_;
  const Schema schema_;
  const plan::Share share_;
  Traffic& traffic_;
};

}  // namespace

std::unique_ptr<Outlet> MakeChannelOutlet(std::unique_ptr<SenderLine> line, const ChannelEnd& end,
                                          std::shared_ptr<FrameStore> store, Schema schema,
                                          plan::Share share, Traffic& traffic) {
  auto sender = ChannelSender::Open(std::move(line), end, store);
  return std::make_unique<ChannelOutlet>(std::move(sender), std::move(store), std::move(schema),
                                         std::move(share), traffic);
}

}  // namespace nes
