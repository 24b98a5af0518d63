#include "nes-operators/lookup/lookup.h"

#include <algorithm>
#include <atomic>
#include <mutex>
#include <vector>

#include "nes-common/data/key_hash.h"
#include "nes-common/status.h"
#include "nes-operators/join/pairs.h"
#include "nes-operators/join/row_index.h"

namespace nes {
namespace {

constexpr size_t kTable = 0;
constexpr size_t kStream = 1;
constexpr uint32_t kNoPartner = UINT32_MAX;

// A row with a NULL key gets RowIndex::kNoHash.
absl::Span<uint64_t> HashRows(const PairLayout::Side& side, const Batch& rows, Arena& arena) {
  Schema keys;
  std::vector<ColumnData> columns;
  for (const size_t column : side.key_columns) {
    keys.push_back(side.with_keys.schema[column]);
    columns.push_back(rows.columns[column]);
  }
  const absl::Span<uint64_t> hashes(arena.Allocate<uint64_t>(rows.size), rows.size);
  HashKeys(keys, columns, 0, hashes);
  for (const ColumnData& column : columns) {
    if (!HasNulls(column, rows.size)) continue;
    for (size_t row = 0; row < rows.size; ++row) {
      if (column.IsNull(row)) hashes[row] = RowIndex::kNoHash;
    }
  }
  return hashes;
}

// One reading of the table, ready for one condition.
struct IndexedTable {
  std::shared_ptr<const TableRows> read;
  Arena memory = Arena::ForScratch();
  Batch with_keys;
  std::optional<RowIndex> index;
};

// Goes through one batch of the stream, and the rows of the table that have each one's hash.
struct Probe {
  const RowIndex& index;
  absl::Span<const uint64_t> hashes;
  size_t row = 0;    // Of the stream.
  size_t entry = 0;  // Of that row's bucket.

  // The next kBatchRows at most, which come from as many rows at most.
  Pairs TakeCandidates(Arena& arena) {
    Pairs pairs{{arena.Allocate<uint32_t>(kBatchRows), arena.Allocate<uint32_t>(kBatchRows)}};
    for (const size_t end = std::min(hashes.size(), row + kBatchRows); row < end;
         ++row, entry = 0) {
      const uint64_t hash = hashes[row];
      if (hash == RowIndex::kNoHash) continue;
      for (const auto bucket = index.Bucket(hash); entry < bucket.size(); ++entry) {
        if (bucket[entry].tag != RowIndex::TagOf(hash)) continue;
        if (pairs.size == kBatchRows) return pairs;
        pairs.rows[kTable][pairs.size] = bucket[entry].row;
        pairs.rows[kStream][pairs.size++] = row;
      }
    }
    return pairs;
  }
};

// Adds the rows from `next` up to `end` that have no match. `next` moves on past those that are
// dealt with.
Pairs WithUnmatched(const Pairs& matches, size_t& next, size_t end, Arena& arena) {
  Pairs all{{arena.Allocate<uint32_t>(2 * kBatchRows), arena.Allocate<uint32_t>(2 * kBatchRows)}};
  const auto add = [&](uint32_t table_row, size_t stream_row) {
    all.rows[kTable][all.size] = table_row;
    all.rows[kStream][all.size++] = stream_row;
    next = stream_row + 1;
  };
  for (size_t match = 0; match < matches.size; ++match) {
    while (next < matches.rows[kStream][match]) add(kNoPartner, next);
    add(matches.rows[kTable][match], matches.rows[kStream][match]);
  }
  while (next < end) add(kNoPartner, next);
  return all;
}

class Lookup final : public Expander {
 public:
  Lookup(const Plan& plan, LookupParts parts)
      : keeps_unmatched_(plan.As<plan::Lookup>()->keeps_unmatched),
        output_(plan.schema()),
        parts_(std::move(parts)) {}

  void Start(const Wake& wake) override { parts_.table->Start(wake); }
  absl::StatusOr<bool> is_ready() const override { return parts_.table->is_ready(); }
  Connection connection() const override { return parts_.table->connection(); }
  uint64_t CountMade() const override { return made_; }

  absl::Status Expand(const Batch& input, Arena& arena, Consumer consume) const override {
    NES_ASSIGN_OR_RETURN(const std::shared_ptr<const IndexedTable> table, ProvideIndex());
    Rows rows = Rows::Of(input, arena);
    NES_ASSIGN_OR_RETURN(const Batch stream, parts_.add_keys[kStream]->Apply(rows, arena));
    const PairedRows paired{parts_.layout, parts_.rest.get(), {table->with_keys, stream}};
    Probe probe{*table->index, HashRows(parts_.layout.sides[kStream], stream, arena)};
    for (size_t next_unmatched = 0; probe.row < input.size;) {
      const Arena::Scope scope(arena);
      Pairs pairs = probe.TakeCandidates(arena);
      NES_RETURN_IF_ERROR(paired.KeepMatches(pairs, arena));
      if (keeps_unmatched_) pairs = WithUnmatched(pairs, next_unmatched, probe.row, arena);
      made_.fetch_add(pairs.size, std::memory_order_relaxed);
      if (pairs.size > 0) NES_RETURN_IF_ERROR(consume(Assemble(paired, pairs, arena)));
    }
    return absl::OkStatus();
  }

 private:
  absl::StatusOr<std::shared_ptr<const IndexedTable>> ProvideIndex() const {
    const std::scoped_lock lock(mutex_);
    std::shared_ptr<const TableRows> latest = parts_.table->rows();
    if (indexed_ != nullptr && indexed_->read == latest) return indexed_;
    auto table = std::make_shared<IndexedTable>();
    table->read = std::move(latest);
    const PairLayout::Side& side = parts_.layout.sides[kTable];
    table->with_keys = AllocateBatch(side.with_keys.schema, 0, table->memory);
    if (table->read->rows.size() > 0) {
      Rows rows = Rows::Of(table->read->rows.batch(), table->memory);
      NES_ASSIGN_OR_RETURN(table->with_keys, parts_.add_keys[kTable]->Apply(rows, table->memory));
    }
    table->index.emplace(HashRows(side, table->with_keys, table->memory));
    indexed_ = std::move(table);
    return indexed_;
  }

  Batch Assemble(const PairedRows& paired, Pairs pairs, Arena& arena) const {
    const size_t width = parts_.layout.sides[kTable].width;
    const Batch output = AllocateColumnList(output_.size(), pairs.size, arena);
    output.columns[width] = AllocateColumn(output_[width], pairs.size, arena);
    uint32_t* const partners = pairs.rows[kTable];
    std::copy_n(partners, pairs.size, output.columns[width].As<int64_t>());

    // Any row of the table can stand in for a missing one, and is then marked NULL.
    std::vector<size_t> unmatched;
    for (size_t pair = 0; keeps_unmatched_ && pair < pairs.size; ++pair) {
      if (partners[pair] != kNoPartner) continue;
      unmatched.push_back(pair);
      partners[pair] = 0;
    }
    if (paired.sides[kTable].size == 0) pairs.rows[kTable] = nullptr;
    for (size_t column = 0; column < width; ++column) {
      output.columns[column] = paired.GatherColumn(pairs, column, output_[column], arena);
      for (const size_t pair : unmatched) output.columns[column].SetNull(pair);
    }
    for (size_t column = width + 1; column < output_.size(); ++column)
      output.columns[column] = paired.GatherColumn(pairs, column - 1, output_[column], arena);
    return output;
  }

  const bool keeps_unmatched_;
  const Schema output_;
  const LookupParts parts_;
  mutable std::atomic<uint64_t> made_ = 0;
  mutable std::mutex mutex_;
  mutable std::shared_ptr<const IndexedTable> indexed_;
};

}  // namespace

PairLayout LayOutLookup(const Plan& plan) {
  const plan::Lookup& lookup = *plan.As<plan::Lookup>();
  return {lookup.condition, lookup.table.source.schema, plan.input().schema()};
}

std::unique_ptr<Expander> MakeLookup(const Plan& plan, LookupParts parts) {
  return std::make_unique<Lookup>(plan, std::move(parts));
}

}  // namespace nes
