#pragma once

#include <memory>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"

#include "nes-operators/rows/key_encoder.h"
#include "nes-operators/rows/row_buffer.h"
#include "nes-operators/saved_state.h"
#include "nes-plan/operators/signals/keyed_order.h"

namespace nes {

// One row for each key. Whole batches are appended, since that is far quicker than row by row, and
// from time to time the rows go that no key points at. Not safe for concurrent use.
class LatestRows {
 public:
  // A row that is NULL wherever the schema allows it.
  static constexpr uint32_t kNone = 0;

  LatestRows(Schema schema, const plan::KeyedOrder& order);

  const Schema& schema() const { return schema_; }
  const Batch& batch() const { return rows_->batch(); }
  Ticks TimeOf(uint32_t row) const { return batch().columns[time_column_].As<Ticks>()[row]; }

  // Returns the number of its first row.
  uint32_t Append(const Batch& batch);

  // The latest for the key of that row, to be changed. Valid until the next call.
  uint32_t& LatestLike(uint32_t row);

  // `key` is from a KeyEncoder.
  uint32_t Find(absl::string_view key) const {
    const auto found = latest_.find(key);
    return found == latest_.end() ? kNone : found->second;
  }

  // May renumber the rows, and forget those before `oldest_needed`.
  void Tidy(Ticks oldest_needed, Arena& arena);

  void Save(StateWriter& writer) const;

  // Calls `on_row` for each.
  void Restore(StateReader& reader, absl::FunctionRef<void(uint32_t row)> on_row);

 private:
  std::unique_ptr<RowBuffer> MakeBuffer() const;
  size_t Weigh(const Batch& batch) const;

  const Schema schema_;
  const size_t time_column_;
  KeyEncoder keys_;
  std::unique_ptr<RowBuffer> rows_;
  absl::flat_hash_map<std::string, uint32_t> latest_;
  size_t kept_bytes_ = 0;   // After it was last tidied.
  size_t added_bytes_ = 0;  // Since then.
  MemoryCharge charge_;
};

}  // namespace nes
