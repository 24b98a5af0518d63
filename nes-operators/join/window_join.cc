#include "nes-operators/join/window_join.h"

#include <algorithm>
#include <atomic>
#include <utility>

#include "nes-common/status.h"
#include "nes-operators/join/joined_window.h"
#include "nes-operators/join/row_index.h"
#include "nes-operators/key_hash.h"
#include "nes-operators/windows/buffered_windows.h"

namespace nes {
namespace {

// How many pairs one part may have to try, unless a single row has more partners.
constexpr size_t kPairsPerPart = size_t{1} << 17;
constexpr size_t kMostRowsPerPart = 8192;

size_t CountParts(size_t rows, size_t rows_per_part) {
  return (rows + rows_per_part - 1) / rows_per_part;
}

// NULL equals nothing, so a row with one among its keys gets no hash.
std::vector<uint64_t> HashRows(const JoinLayout::Side& side, const Batch& rows) {
  Schema keys;
  std::vector<ColumnData> columns;
  for (const size_t column : side.key_columns) {
    keys.push_back(side.with_keys.schema[column]);
    columns.push_back(rows.columns[column]);
  }
  std::vector<uint64_t> hashes(rows.size);
  HashKeys(keys, columns, absl::MakeSpan(hashes));
  for (const ColumnData& column : columns) {
    for (size_t row = 0; column.validity != nullptr && row < rows.size; ++row) {
      if (column.IsNull(row)) hashes[row] = RowIndex::kNoHash;
    }
  }
  return hashes;
}

// The first parts each look up some rows of the larger side. If the smaller side keeps its
// unmatched rows, further parts emit those.
class JoinOutput final : public WindowOutput {
 public:
  explicit JoinOutput(JoinedWindow window)
      : window_(std::move(window)),
        indexed_(window_.rows[0]->size() < window_.rows[1]->size() ? 0 : 1),
        probing_(1 - indexed_),
        index_(Hash(indexed_)),
        hashes_(Hash(probing_)),
        rows_per_part_(
            std::clamp<size_t>(kPairsPerPart / (index_.largest_bucket() + 1), 1, kMostRowsPerPart)),
        probing_parts_(CountParts(hashes_.size(), rows_per_part_)),
        has_partner_(KeepsUnmatched(indexed_) ? window_.rows[indexed_]->size() : 0) {}

  size_t parts() const override {
    return probing_parts_ + CountParts(has_partner_.size(), kBatchRows);
  }

  size_t part_weight() const override {
    return std::min(rows_per_part_, hashes_.size()) * std::max<size_t>(index_.largest_bucket(), 1);
  }

  bool IsReady(size_t part) const override {
    return part < probing_parts_ || parts_probed_ == probing_parts_;
  }

  absl::Status Emit(size_t part, Arena& arena, Task::Pipeline pipeline) override {
    if (part >= probing_parts_) {
      const size_t begin = (part - probing_parts_) * kBatchRows;
      return EmitUnmatched(
          indexed_, begin, std::min(begin + kBatchRows, has_partner_.size()), arena, pipeline,
          [&](size_t row) { return has_partner_[row].load(std::memory_order_relaxed); });
    }
    const size_t begin = part * rows_per_part_;
    NES_RETURN_IF_ERROR(
        Probe(begin, std::min(begin + rows_per_part_, hashes_.size()), arena, pipeline));
    ++parts_probed_;
    return absl::OkStatus();
  }

 private:
  bool KeepsUnmatched(size_t side) const { return window_.layout.join.keeps_unmatched[side]; }

  std::vector<uint64_t> Hash(size_t side) const {
    return HashRows(window_.layout.sides[side], window_.rows[side]->batch());
  }

  absl::Status Probe(size_t begin, size_t end, Arena& arena, Task::Pipeline pipeline) {
    std::vector<bool> found(KeepsUnmatched(probing_) ? end - begin : 0);
    Pairs pairs{
        .rows = {arena.Allocate<uint32_t>(kBatchRows), arena.Allocate<uint32_t>(kBatchRows)}};
    const auto flush = [&] {
      const Arena::Scope scope(arena);
      NES_RETURN_IF_ERROR(window_.KeepMatches(pairs, arena));
      for (size_t index = 0; index < pairs.size; ++index) {
        if (!found.empty()) found[pairs.rows[probing_][index] - begin] = true;
        if (!has_partner_.empty())
          has_partner_[pairs.rows[indexed_][index]].store(true, std::memory_order_relaxed);
      }
      return window_.Emit({.rows = pairs.rows, .size = std::exchange(pairs.size, 0)}, arena,
                          pipeline);
    };
    for (size_t row = begin; row < end; ++row) {
      const uint64_t hash = hashes_[row];
      if (hash == RowIndex::kNoHash) continue;
      for (const RowIndex::Entry entry : index_.Bucket(hash)) {
        pairs.rows[probing_][pairs.size] = row;
        pairs.rows[indexed_][pairs.size] = entry.row;
        pairs.size += entry.tag == RowIndex::TagOf(hash) ? 1 : 0;
        if (pairs.size == kBatchRows) NES_RETURN_IF_ERROR(flush());
      }
    }
    NES_RETURN_IF_ERROR(flush());
    return EmitUnmatched(probing_, begin, begin + found.size(), arena, pipeline,
                         [&](size_t row) -> bool { return found[row - begin]; });
  }

  absl::Status EmitUnmatched(size_t side, size_t begin, size_t end, Arena& arena,
                             Task::Pipeline pipeline,
                             absl::FunctionRef<bool(size_t)> has_partner) const {
    Pairs alone;
    alone.rows[side] = arena.Allocate<uint32_t>(end - begin);
    for (size_t row = begin; row < end; ++row) {
      if (!has_partner(row)) alone.rows[side][alone.size++] = row;
    }
    return window_.Emit(alone, arena, pipeline);
  }

  const JoinedWindow window_;
  const size_t indexed_;  // A side.
  const size_t probing_;  // The other.
  const RowIndex index_;
  const std::vector<uint64_t> hashes_;  // Of the probing side.
  const size_t rows_per_part_;
  const size_t probing_parts_;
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

  std::unique_ptr<WindowOutput> Close(Period period,
                                      std::vector<std::shared_ptr<const RowBuffer>> rows,
                                      Arena& /*arena*/) const override {
    return std::make_unique<JoinOutput>(JoinedWindow{
        .layout = layout_, .rest = rest_.get(), .period = period, .rows = std::move(rows)});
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
