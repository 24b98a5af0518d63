#include "nes-worker/links/tap_outlet.h"

#include <utility>

#include "nes-common/data/batch_codec.h"

namespace nes {
namespace {

// The tap shares its stream with the control of all queries, which a huge message would break.
constexpr size_t kLargestTapped = size_t{32} << 20;

class TapOutlet final : public Outlet {
 public:
  TapOutlet(Schema schema, const std::atomic<bool>& is_on, TapReader reader)
      : schema_(std::move(schema)), is_on_(is_on), reader_(std::move(reader)) {}

  absl::Status Start(Wake /*wake*/) override { return absl::OkStatus(); }

  void Encode(const Batch& batch, Arena& /*arena*/, std::string& bytes) const override {
    if (is_on_) EncodeBatch(schema_, batch, bytes);
  }

  absl::Status Write(std::vector<Chunk> chunks, Progress progress) override {
    for (Chunk& chunk : chunks) {
      const uint64_t rows = chunk.rows;
      if (chunk.bytes.size() > kLargestTapped || !Pass(std::move(chunk))) missed_rows_ += rows;
    }
    if (missed_rows_ > 0 && progress.ended) Pass({});
    return absl::OkStatus();
  }

 private:
  bool Pass(Chunk chunk) {
    proto::TappedRows rows;
    rows.set_batches(std::move(chunk.bytes));
    rows.set_rows(chunk.rows);
    rows.set_missed_rows(missed_rows_);
    const bool was_taken = reader_(std::move(rows));
    if (was_taken) missed_rows_ = 0;
    return was_taken;
  }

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
