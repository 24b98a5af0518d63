#include "nes-operators/unnest.h"

#include <algorithm>
#include <atomic>
#include <utility>

#include "nes-common/data/array.h"
#include "nes-common/data/type_dispatch.h"

namespace nes {
namespace {

using plan::Unnest;

// Small enough to stay in the cache, however long the arrays are.
constexpr size_t kRowsPerBatch = 1024;

// The next element to come out.
struct Cursor {
  size_t row = 0;
  size_t element = 0;
};

class Unnester final : public Expander {
 public:
  explicit Unnester(Schema output) : output_(std::move(output)) {}

  absl::Status Expand(const Batch& input, Arena& arena, Consumer consume) const override {
    for (Cursor next; next.row < input.size;) {
      const Arena::Scope scope(arena);
      const Batch batch = TakeBatch(input, next, arena);
      made_.fetch_add(batch.size, std::memory_order_relaxed);
      if (batch.size > 0) NES_RETURN_IF_ERROR(consume(batch));
    }
    return absl::OkStatus();
  }

  uint64_t CountMade() const override { return made_; }

 private:
  // Texts and arrays among the other columns are repeated as views, not copied.
  Batch TakeBatch(const Batch& input, Cursor& next, Arena& arena) const {
    Batch batch = AllocateColumnList(output_.size(), 0, arena);
    for (size_t column = 0; column < Unnest::kOwnColumns; ++column) {
      batch.columns[column] = AllocateColumn(output_[column], kRowsPerBatch, arena);
    }
    auto* origins = arena.Allocate<uint32_t>(kRowsPerBatch);
    while (next.row < input.size && batch.size < kRowsPerBatch) {
      const ArrayView array = ArrayAt(input, next.row);
      const size_t count = std::min(array.size() - next.element, kRowsPerBatch - batch.size);
      std::fill_n(origins + batch.size, count, static_cast<uint32_t>(next.row));
      AppendElements(array, next.element, count, batch);
      next.element += count;
      if (next.element == array.size()) next = {.row = next.row + 1};
    }
    for (size_t column = Unnest::kOwnColumns; column < output_.size(); ++column) {
      batch.columns[column] = Gather(output_[column], input.columns[column - 1],
                                     {.rows = origins, .size = batch.size}, arena);
    }
    return batch;
  }

  ArrayView ArrayAt(const Batch& input, size_t row) const {
    const ColumnData& arrays = input.columns[0];
    return {output_[Unnest::kElementColumn].type,
            arrays.IsNull(row) ? Text() : arrays.As<Text>()[row]};
  }

  static void AppendElements(const ArrayView& array, size_t first, size_t count, Batch& batch) {
    const ColumnData& elements = batch.columns[Unnest::kElementColumn];
    auto* ordinals = batch.columns[Unnest::kOrdinalColumn].As<int64_t>();
    DispatchOnStorage(array.element_type(), [&]<typename Stored>() {
      for (size_t index = first; index < first + count; ++index, ++batch.size) {
        elements.As<Stored>()[batch.size] = array.Get<Stored>(index);
        if (array.IsNull(index)) elements.SetNull(batch.size);
        ordinals[batch.size] = static_cast<int64_t>(index + 1);
      }
    });
  }

  const Schema output_;
  mutable std::atomic<uint64_t> made_ = 0;
};

}  // namespace

std::unique_ptr<Expander> MakeUnnest(const Unnest& unnest, const Schema& input) {
  return std::make_unique<Unnester>(unnest.Output(input));
}

}  // namespace nes
