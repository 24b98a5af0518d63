#include "nes-worker/tap_outlet.h"

#include <utility>

#include "nes-common/batch_codec.h"

namespace nes {
namespace {

class TapOutlet final : public Outlet {
 public:
  TapOutlet(Schema schema, const std::atomic<bool>& is_on, TapReader reader)
      : schema_(std::move(schema)), is_on_(is_on), reader_(std::move(reader)) {}

  absl::Status Start(Wake /*wake*/) override { return absl::OkStatus(); }

  void Encode(const Batch& batch, std::string& bytes) const override {
    if (is_on_) EncodeBatch(schema_, batch, bytes);
  }

  absl::Status Write(std::vector<Chunk> chunks, Progress /*progress*/) override {
    if (chunks.empty() && missed_rows_ > 0) chunks.emplace_back();
    for (Chunk& chunk : chunks) {
      proto::TappedRows rows;
      rows.set_batches(std::move(chunk.bytes));
      rows.set_rows(chunk.rows);
      rows.set_missed_rows(missed_rows_);
      missed_rows_ = reader_(std::move(rows)) ? 0 : missed_rows_ + chunk.rows;
    }
    return absl::OkStatus();
  }

 private:
  const Schema schema_;
  const std::atomic<bool>& is_on_;
  const TapReader reader_;
  uint64_t missed_rows_ = 0;
};

}  // namespace

std::unique_ptr<Outlet> MakeTapOutlet(Schema schema, const std::atomic<bool>& is_on,
                                      TapReader reader) {
  return std::make_unique<TapOutlet>(std::move(schema), is_on, std::move(reader));
}

}  // namespace nes
