#include "nes-operators/apply.h"

#include <algorithm>
#include <atomic>
#include <numeric>

#include "nes-common/status.h"
#include "nes-runtime/dataflow/row_operator.h"

namespace nes {
namespace {

class Applier final : public Expander {
 public:
  Applier(const OperatorDeclaration& declared, std::unique_ptr<RowOperator> function, Schema input)
      : declared_(declared), function_(std::move(function)), input_(std::move(input)) {}

  absl::Status Expand(const Batch& input, Arena& arena, Consumer consume) const override {
    const size_t arguments = declared_.parameters.size();
    const absl::StatusOr<MadeRows> made =
        function_->Apply({input.columns.first(arguments), input.size}, arena);
    NES_RETURN_IF_ERROR(
        WithContext(made.ok() ? Check(*made, input) : made.status(), declared_.name));
    const size_t size = made->origins.size;
    if (size == 0) return absl::OkStatus();
    made_.fetch_add(size, std::memory_order_relaxed);

    const Batch output =
        AllocateColumnList(declared_.results.size() + 1 + input_.size() - arguments, size, arena);
    ColumnData* next = std::ranges::copy(made->results.columns, output.columns.begin()).out;
    *next = AllocateColumn({.type = Type::kInt64}, size, arena);
    std::iota(next->As<int64_t>(), next->As<int64_t>() + size, 0);
    for (size_t column = arguments; column < input_.size(); ++column)
      *++next = Gather(input_[column], input.columns[column], made->origins, arena);
    return consume(output);
  }

  uint64_t CountMade() const override { return made_; }

 private:
  absl::Status Check(const MadeRows& made, const Batch& input) const {
    const Selection& origins = made.origins;
    const auto is_laid_out = [](const ColumnData& data, const Column& column) {
      return data.values != nullptr && (data.validity != nullptr) == column.nullable;
    };
    if (origins.size == 0 ||
        (made.results.size >= origins.size && std::ranges::is_sorted(origins) &&
         origins.rows[origins.size - 1] < input.size &&
         std::ranges::equal(made.results.columns, declared_.results, is_laid_out)))
      return absl::OkStatus();
    return absl::InternalError("Its rows do not fit its declaration. Correct its plugin.");
  }

  const OperatorDeclaration& declared_;
  const std::unique_ptr<RowOperator> function_;
  const Schema input_;
  mutable std::atomic<uint64_t> made_ = 0;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Expander>> MakeApply(const plan::Apply& apply, const Schema& input) {
  NES_ASSIGN_OR_RETURN(const RowOperatorFactory* factory,
                       Registry<RowOperatorFactory>::Get(apply.function->name, "operator"));
  NES_ASSIGN_OR_RETURN(std::unique_ptr<RowOperator> function, factory->create(apply.options));
  return MakeApplier(*apply.function, std::move(function), input);
}

std::unique_ptr<Expander> MakeApplier(const OperatorDeclaration& declared,
                                      std::unique_ptr<RowOperator> function, const Schema& input) {
  return std::make_unique<Applier>(declared, std::move(function), input);
}

}  // namespace nes
