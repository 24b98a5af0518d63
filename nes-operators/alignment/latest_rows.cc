#include "nes-operators/alignment/latest_rows.h"

#include <algorithm>

namespace nes {

LatestRows::LatestRows(Schema schema, const plan::KeyedOrder& order)
    : schema_(std::move(schema)),
      time_column_(order.time_column),
      keys_(schema_, order.key_columns),
      rows_(MakeBuffer()) {}

std::unique_ptr<RowBuffer> LatestRows::MakeBuffer() const {
  Arena arena;
  const Batch none = AllocateColumnList(schema_.size(), 1, arena);
  std::ranges::transform(schema_, none.columns.begin(), [&](const Column& column) {
    return column.nullable ? NullColumn(column, 1, arena) : ZeroColumn(column, 1, arena);
  });
  auto buffer = std::make_unique<RowBuffer>(schema_);
  buffer->Append(none, 0, 1);
  return buffer;
}

size_t LatestRows::Weigh(const Batch& batch) const {
  size_t bytes = 0;
  for (size_t column = 0; column < schema_.size(); ++column) {
    bytes += batch.size * WidthOf(schema_[column].type);
    if (!IsStoredAsText(schema_[column].type)) continue;
    for (size_t row = 0; row < batch.size; ++row)
      bytes += batch.columns[column].As<Text>()[row].size;
  }
  return bytes;
}

uint32_t LatestRows::Append(const Batch& batch) {
  const auto first = static_cast<uint32_t>(rows_->size());
  rows_->Append(batch, 0, batch.size);
  added_bytes_ += Weigh(batch);
  charge_.Set(latest_.capacity() * sizeof(*latest_.begin()));
  return first;
}

uint32_t& LatestRows::LatestLike(uint32_t row) { return latest_[keys_.Encode(batch(), row)]; }

// It waits until as much has been added as it copies, so each byte is copied twice on average.
void LatestRows::Tidy(Ticks oldest_needed, Arena& arena) {
  constexpr size_t kLeastBytes = size_t{512} << 10;
  if (added_bytes_ < std::max(kept_bytes_, kLeastBytes)) return;
  absl::erase_if(latest_, [&](const auto& entry) { return TimeOf(entry.second) < oldest_needed; });
  const Arena::Scope scope(arena);
  Selection kept{.rows = arena.Allocate<uint32_t>(latest_.size())};
  for (auto& [key, row] : latest_) {
    kept.rows[kept.size++] = row;
    row = kept.size;
  }
  std::unique_ptr<RowBuffer> tidy = MakeBuffer();
  tidy->Append(batch(), kept);
  rows_ = std::move(tidy);
  kept_bytes_ = Weigh(batch());
  added_bytes_ = 0;
}

void LatestRows::Save(StateWriter& writer) const {
  const Arena::Scope scope(writer.arena());
  Selection kept{.rows = writer.arena().Allocate<uint32_t>(latest_.size())};
  for (const auto& [key, row] : latest_) kept.rows[kept.size++] = row;
  const Batch rows = AllocateColumnList(schema_.size(), kept.size, writer.arena());
  for (size_t column = 0; column < schema_.size(); ++column)
    rows.columns[column] = Gather(schema_[column], batch().columns[column], kept, writer.arena());
  writer.WriteRows(schema_, rows);
}

void LatestRows::Restore(StateReader& reader, absl::FunctionRef<void(uint32_t row)> on_row) {
  reader.ReadRows(schema_, [&](const Batch& rows) {
    for (uint32_t row = Append(rows); row < batch().size; ++row) {
      LatestLike(row) = row;
      on_row(row);
    }
    return absl::OkStatus();
  });
}

}  // namespace nes
