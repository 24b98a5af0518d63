#include "nes-operators/join/window_join.h"

#include <algorithm>
#include <atomic>
#include <utility>

#include "nes-common/data/key_hash.h"
#include "nes-common/status.h"
#include "nes-operators/join/joined_window.h"
#include "nes-operators/join/row_index.h"
#include "nes-operators/windows/buffered_windows.h"

namespace nes {
namespace {

// How many pairs one part may have to try, unless a single row has more partners.
constexpr size_t kPairsPerPart = size_t{1} << 17;
constexpr size_t kMostRowsPerPart = 8192;

size_t CountParts(size_t rows, size_t rows_per_part) {
  return (rows + rows_per_part - 1) / rows_per_part;
}

// Of the rows from `begin` on. NULL equals nothing, so a row with one among its keys gets no hash.
void HashRows(const JoinLayout::Side& side, const Batch& rows, size_t begin,
              absl::Span<uint64_t> hashes) {
  Schema keys;
  std::vector<ColumnData> columns;
  for (const size_t column : side.key_columns) {
    keys.push_back(side.with_keys.schema[column]);
    columns.push_back(rows.columns[column]);
  }
  HashKeys(keys, columns, begin, hashes);
  for (const ColumnData& column : columns) {
    for (size_t index = 0; column.validity != nullptr && index < hashes.size(); ++index) {
      if (column.IsNull(begin + index)) hashes[index] = RowIndex::kNoHash;
    }
  }
}

RowIndex IndexRows(const JoinLayout::Side& side, const Batch& rows, Arena& arena) {
  const absl::Span<uint64_t> hashes(arena.Allocate<uint64_t>(rows.size), rows.size);
  HashRows(side, rows, 0, hashes);
  return RowIndex(hashes);
}

// The positions of the hashes that may have a partner. Their buckets are on their way to the cache.
Selection FindCandidates(const RowIndex& index, absl::Span<const uint64_t> hashes, Arena& arena) {
  Selection candidates{.rows = arena.Allocate<uint32_t>(hashes.size())};
  for (size_t position = 0; position < hashes.size(); ++position) {
    candidates.rows[candidates.size] = position;
    const uint64_t hash = hashes[position];
    candidates.size += index.MayHold(hash) && hash != RowIndex::kNoHash ? 1 : 0;
  }
  for (const uint32_t position : candidates) index.PrefetchBounds(hashes[position]);
  for (const uint32_t position : candidates)
    __builtin_prefetch(index.Bucket(hashes[position]).data());
  return candidates;
}

// The first parts each look up some rows of the larger side, which stay in the pieces that they
// were gathered in. If the smaller side keeps its unmatched rows, further parts emit those.
class JoinOutput final : public WindowOutput {
 public:
  JoinOutput(const JoinedWindow& window, std::vector<RowPieces> sides, Arena& arena)
      : window_(window),
        indexed_(CountRows(sides[0]) < CountRows(sides[1]) ? 0 : 1),
        probing_(1 - indexed_),
        indexed_rows_(Concatenate(std::exchange(sides[indexed_], {}),
                                  window.layout.sides[indexed_].with_keys.schema)),
        probing_pieces_(std::move(sides[probing_])),
        index_(IndexRows(window.layout.sides[indexed_], indexed_rows_->batch(), arena)),
        has_partner_(KeepsUnmatched(indexed_) ? indexed_rows_->size() : 0) {
    window_.rows[indexed_] = indexed_rows_.get();
    const size_t most_rows =
        std::clamp<size_t>(kPairsPerPart / (index_.largest_bucket() + 1), 1, kMostRowsPerPart);
    for (const auto& piece : probing_pieces_) {
      for (size_t begin = 0; begin < piece->size(); begin += most_rows) {
        probes_.push_back({piece.get(), begin, std::min(most_rows, piece->size() - begin)});
        longest_probe_ = std::max(longest_probe_, probes_.back().size);
      }
    }
  }

  size_t parts() const override {
    return probes_.size() + CountParts(has_partner_.size(), kBatchRows);
  }

  size_t part_weight() const override {
    return longest_probe_ * std::max<size_t>(index_.largest_bucket(), 1);
  }

  bool IsReady(size_t part) const override {
    return part < probes_.size() || parts_probed_ == probes_.size();
  }

  absl::Status Emit(size_t part, Arena& arena, Task::Pipeline pipeline) override {
    if (part >= probes_.size()) {
      const size_t begin = (part - probes_.size()) * kBatchRows;
      return EmitUnmatched(
          indexed_, {indexed_rows_.get(), begin, std::min(kBatchRows, has_partner_.size() - begin)},
          arena, pipeline,
          [&](size_t row) { return has_partner_[row].load(std::memory_order_relaxed); });
    }
    NES_RETURN_IF_ERROR(Probe(probes_[part], arena, pipeline));
    ++parts_probed_;
    return absl::OkStatus();
  }

 private:
  struct Stretch {
    const RowBuffer* rows;
    size_t begin;
    size_t size;
  };

  bool KeepsUnmatched(size_t side) const { return window_.layout.join.keeps_unmatched[side]; }

  JoinedWindow WindowWith(size_t side, Stretch stretch) const {
    JoinedWindow window = window_;
    window.rows[side] = stretch.rows;
    return window;
  }

  absl::Status Probe(Stretch stretch, Arena& arena, Task::Pipeline pipeline) {
    const JoinedWindow window = WindowWith(probing_, stretch);
    std::vector<bool> found(KeepsUnmatched(probing_) ? stretch.size : 0);
    Pairs pairs{
        .rows = {arena.Allocate<uint32_t>(kBatchRows), arena.Allocate<uint32_t>(kBatchRows)}};
    const auto flush = [&] {
      const Arena::Scope scope(arena);
      NES_RETURN_IF_ERROR(window.paired().KeepMatches(pairs, arena));
      for (size_t index = 0; index < pairs.size; ++index) {
        if (!found.empty()) found[pairs.rows[probing_][index] - stretch.begin] = true;
        if (!has_partner_.empty())
          has_partner_[pairs.rows[indexed_][index]].store(true, std::memory_order_relaxed);
      }
      return window.Emit({.rows = pairs.rows, .size = std::exchange(pairs.size, 0)}, arena,
                         pipeline);
    };
    const absl::Span<uint64_t> hashes(arena.Allocate<uint64_t>(stretch.size), stretch.size);
    HashRows(window.layout.sides[probing_], stretch.rows->batch(), stretch.begin, hashes);
    for (const uint32_t position : FindCandidates(index_, hashes, arena)) {
      for (const RowIndex::Entry entry : index_.Bucket(hashes[position])) {
        pairs.rows[probing_][pairs.size] = stretch.begin + position;
        pairs.rows[indexed_][pairs.size] = entry.row;
        pairs.size += entry.tag == RowIndex::TagOf(hashes[position]) ? 1 : 0;
        if (pairs.size == kBatchRows) NES_RETURN_IF_ERROR(flush());
      }
    }
    NES_RETURN_IF_ERROR(flush());
    if (found.empty()) return absl::OkStatus();
    return EmitUnmatched(probing_, stretch, arena, pipeline,
                         [&](size_t row) -> bool { return found[row - stretch.begin]; });
  }

  absl::Status EmitUnmatched(size_t side, Stretch stretch, Arena& arena, Task::Pipeline pipeline,
                             absl::FunctionRef<bool(size_t)> has_partner) const {
    Pairs alone;
    alone.rows[side] = arena.Allocate<uint32_t>(stretch.size);
    for (size_t row = stretch.begin; row < stretch.begin + stretch.size; ++row) {
      if (!has_partner(row)) alone.rows[side][alone.size++] = row;
    }
    return WindowWith(side, stretch).Emit(alone, arena, pipeline);
  }

  JoinedWindow window_;   // Without the probing side.
  const size_t indexed_;  // A side.
  const size_t probing_;  // The other.
  const std::shared_ptr<const RowBuffer> indexed_rows_;
  const RowPieces probing_pieces_;
  const RowIndex index_;
  std::vector<Stretch> probes_;
  size_t longest_probe_ = 0;
  std::vector<std::atomic<bool>> has_partner_;  // Of the indexed side, if that matters.
  std::atomic<size_t> parts_probed_ = 0;
};

class JoinLogic final : public WindowLogic {
 public:
  JoinLogic(JoinLayout layout, std::unique_ptr<const Transform> rest)
      : layout_(std::move(layout)), rest_(std::move(rest)) {
    for (const size_t side : {plan::Join::kLeft, plan::Join::kRight}) {
      sides_.push_back({layout_.sides[side].with_keys.schema, layout_.join.time_columns[side]});
    }
  }

  const std::vector<Side>& sides() const override { return sides_; }

  std::unique_ptr<WindowOutput> Close(Period period, std::vector<RowPieces> rows,
                                      Arena& arena) const override {
    const JoinedWindow window{.layout = layout_, .rest = rest_.get(), .period = period};
    return std::make_unique<JoinOutput>(window, std::move(rows), arena);
  }

 private:
  const JoinLayout layout_;
  const std::unique_ptr<const Transform> rest_;
  std::vector<Side> sides_;
};

}  // namespace

std::unique_ptr<Operator> MakeWindowJoin(JoinLayout layout, std::unique_ptr<const Transform> rest,
                                         const OperatorContext& context) {
  const plan::Join join = layout.join;
  return MakeBufferedWindows(join.window, join.promises,
                             std::make_unique<JoinLogic>(std::move(layout), std::move(rest)),
                             context);
}

}  // namespace nes
