#include "nes-operators/windows/sort.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "nes-common/status.h"
#include "nes-operators/rows/row_order.h"
#include "nes-operators/windows/buffered_windows.h"

namespace nes {
namespace {

class SortedRows final : public WindowOutput {
 public:
  SortedRows(const Schema& schema, std::shared_ptr<const RowBuffer> rows,
             std::vector<uint32_t> order)
      : schema_(schema), rows_(std::move(rows)), order_(std::move(order)) {}

  size_t parts() const override { return (order_.size() + kBatchRows - 1) / kBatchRows; }
  size_t part_weight() const override { return std::min(order_.size(), kBatchRows); }

  absl::Status Emit(size_t part, Arena& arena, Task::Pipeline pipeline) override {
    const size_t first = part * kBatchRows;
    const Selection picked{.rows = &order_[first],
                           .size = std::min(kBatchRows, order_.size() - first)};
    Rows rows = Rows::Of(AllocateColumnList(schema_.size(), picked.size, arena), arena);
    rows.load = [&](Rows& loading, size_t column) {
      loading.batch.columns[column] =
          Gather(schema_[column], rows_->batch().columns[column], picked, arena);
    };
    return pipeline(rows);
  }

 private:
  const Schema& schema_;
  const std::shared_ptr<const RowBuffer> rows_;
  std::vector<uint32_t> order_;
};

class SortLogic final : public WindowLogic {
 public:
  SortLogic(const plan::Sort& sort, const Schema& schema)
      : sides_{{.schema = schema}}, order_(schema, sort.keys), limit_(sort.limit) {}

  const std::vector<Side>& sides() const override { return sides_; }

  // At least half of the rows go each time, so each is looked at twice on average.
  void Trim(std::shared_ptr<RowBuffer>& rows, Arena& arena) const override {
    if (rows->size() < kBatchRows || rows->size() / 2 < limit_.end) return;
    const Arena::Scope scope(arena);
    auto best = std::make_shared<RowBuffer>(sides_[0].schema);
    best->Append(rows->batch(), Best(*rows, arena));
    rows = std::move(best);
  }

  std::unique_ptr<WindowOutput> Close(Period /*period*/, std::vector<RowPieces> sides,
                                      Arena& arena) const override {
    std::shared_ptr<const RowBuffer> rows =
        Concatenate(std::exchange(sides[0], {}), sides_[0].schema);
    const Selection best = Best(*rows, arena);
    std::vector<uint32_t> kept(best.begin() + std::min<uint64_t>(limit_.first, best.size),
                               best.end());
    return std::make_unique<SortedRows>(sides_[0].schema, std::move(rows), std::move(kept));
  }

 private:
  Selection Best(const RowBuffer& rows, Arena& arena) const {
    Selection selection = SelectAll(rows.size(), arena);
    order_.Sort(rows.batch(), selection, limit_.end);
    return selection;
  }

  const std::vector<Side> sides_;
  const RowOrder order_;
  const plan::Limit limit_;
};

}  // namespace

std::unique_ptr<Operator> MakeSort(const plan::Sort& sort, const Schema& schema,
                                   const OperatorContext& context) {
  return MakeBufferedWindows(sort.window, Bound::kStart, std::make_unique<SortLogic>(sort, schema),
                             context);
}

}  // namespace nes
