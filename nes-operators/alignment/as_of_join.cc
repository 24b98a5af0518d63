#include "nes-operators/alignment/as_of_join.h"

#include <algorithm>

#include "nes-common/status.h"
#include "nes-operators/alignment/latest_rows.h"
#include "nes-operators/ordered/ordered_stage.h"

namespace nes {
namespace {

OrderedInput RightInputOf(const Plan& plan) {
  const plan::AsOfJoin& join = *plan.As<plan::AsOfJoin>();
  OrderedInput input = OrderedBy(join.orders[1], join.window, plan.inputs()[1].schema());
  input.keeps_late_rows = true;
  return input;
}

class AsOfLogic final : public OrderedLogic {
 public:
  explicit AsOfLogic(const Plan& plan)
      : join_(*plan.As<plan::AsOfJoin>()),
        left_(plan.input().schema()),
        left_keys_(left_, join_.orders[0].key_columns),
        right_(RightInputOf(plan)),
        latest_({plan.schema().begin() + std::ssize(left_), plan.schema().end()}, join_.orders[1]) {
  }

  RowMerger* second_input() override { return &right_; }

  absl::Status Process(const Batch& rows, const Emitter& output) override {
    const Ticks* const times = rows.columns[join_.orders[0].time_column].As<Ticks>();
    // A right row counts for a left one if its time is less than the left time plus this.
    const Ticks reach = join_.is_strict ? 0 : 1;
    const Ticks end = times[rows.size - 1] + reach;
    for (size_t row = 0; row < rows.size;) {
      const Arena::Scope scope(output.arena);
      Partners partners{{output.arena.Allocate<uint32_t>(rows.size)},
                        {output.arena.Allocate<uint32_t>(rows.size)}};
      latest_.Tidy(OldestFor(times[row]), output.arena);
      for (uint32_t next = latest_.Append(right_.Release(end)); next < latest_.batch().size;
           ++next) {
        for (; times[row] + reach <= latest_.TimeOf(next); ++row)
          Pair(rows, row, times[row], partners);
        Remember(next);
      }
      if (right_.NextTime() >= end) {
        for (; row < rows.size; ++row) Pair(rows, row, times[row], partners);
      }
      NES_RETURN_IF_ERROR(Emit(rows, partners, output));
    }
    return absl::OkStatus();
  }

  absl::Status Pass(Ticks time, const Emitter& output) override {
    while (right_.NextTime() < time) {
      for (uint32_t next = latest_.Append(right_.Release(time)); next < latest_.batch().size;
           ++next)
        Remember(next);
      latest_.Tidy(OldestFor(time), output.arena);
    }
    return absl::OkStatus();
  }

  void Save(StateWriter& writer) const override { latest_.Save(writer); }
  void Restore(StateReader& reader) override {
    latest_.Restore(reader, [](uint32_t /*row*/) {});
  }

 private:
  struct Partners {
    Selection left;
    Selection right;
  };

  Ticks OldestFor(Ticks time) const { return join_.within ? time - *join_.within : kStartOfTime; }

  void Remember(uint32_t row) {
    uint32_t& latest = latest_.LatestLike(row);
    if (latest == LatestRows::kNone || latest_.TimeOf(latest) <= latest_.TimeOf(row)) latest = row;
  }

  // NULL equals nothing.
  uint32_t FindPartner(const Batch& rows, size_t row, Ticks time) {
    for (const size_t column : join_.orders[0].key_columns) {
      if (rows.columns[column].IsNull(row)) return LatestRows::kNone;
    }
    const uint32_t latest = latest_.Find(left_keys_.Encode(rows, row));
    return latest_.TimeOf(latest) < OldestFor(time) ? LatestRows::kNone : latest;
  }

  void Pair(const Batch& rows, size_t row, Ticks time, Partners& partners) {
    const uint32_t partner = FindPartner(rows, row, time);
    if (partner == LatestRows::kNone && !join_.keeps_unmatched) return;
    partners.left.rows[partners.left.size++] = row;
    partners.right.rows[partners.right.size++] = partner;
  }

  absl::Status Emit(const Batch& left, const Partners& partners, const Emitter& output) const {
    if (partners.left.size == 0) return absl::OkStatus();
    const Schema& right = latest_.schema();
    Arena& arena = output.arena;
    Rows rows =
        Rows::Of(AllocateColumnList(left_.size() + right.size(), partners.left.size, arena), arena);
    rows.load = [&](Rows& loading, size_t column) {
      const size_t own = column - left_.size();
      loading.batch.columns[column] =
          column < left_.size()
              ? Gather(left_[column], left.columns[column], partners.left, arena)
              : Gather(right[own], latest_.batch().columns[own], partners.right, arena);
    };
    return output.pipeline(rows);
  }

  const plan::AsOfJoin join_;
  const Schema left_;
  KeyEncoder left_keys_;
  RowMerger right_;
  LatestRows latest_;
};

}  // namespace

std::unique_ptr<Operator> MakeAsOfJoin(const Plan& plan, const OperatorContext& context) {
  const plan::AsOfJoin& join = *plan.As<plan::AsOfJoin>();
  return MakeOrderedStage(OrderedBy(join.orders[0], join.window, plan.input().schema()),
                          std::make_unique<AsOfLogic>(plan), context);
}

}  // namespace nes
