#include "nes-operators/ordered/ordered_stage.h"

#include <algorithm>

#include "nes-common/status.h"

namespace nes {
namespace {

constexpr size_t kBatchesPerTask = 8;

class OrderedStage final : public TimedOperator {
 public:
  OrderedStage(OrderedInput input, std::unique_ptr<OrderedLogic> logic,
               const OperatorContext& context)
      : TimedOperator(input.window, context), rows_(std::move(input)), logic_(std::move(logic)) {
    if (RowMerger* second = logic_->second_input()) sides_.push_back(second);
  }

  absl::Status Consume(const Batch& batch, Origin origin, Thread& thread) override {
    RowMerger& side = *sides_[origin.side];
    CountTimeless(side.Add(batch, thread.arena, [&](const Batch& rows, size_t count) {
      NoteLate({.schema = side.schema(), .batch = rows, .end = count});
    }));
    return absl::OkStatus();
  }

 private:
  void Seal(const Input& input) override {
    for (RowMerger* side : sides_) side->Seal(input.time);
  }

  void SaveContent(StateWriter& writer) const override {
    writer.WriteNumber(reached_);
    for (const RowMerger* side : sides_) side->Save(writer);
    logic_->Save(writer);
  }

  void RestoreContent(StateReader& reader, Thread& thread) override {
    reached_ = reader.ReadNumber();
    for (size_t side = 0; side < sides_.size(); ++side) {
      while (reader.HasEntry()) {
        reader.ReadRows(sides_[side]->schema(),
                        [&](const Batch& rows) { return Consume(rows, {.side = side}, thread); });
      }
    }
    logic_->Restore(reader);
  }

  Outlook Look(const Input& input) override {
    for (RowMerger* side : sides_) side->Collect();
    const std::optional<Ticks> due = logic_->Due();
    return {.watermark = reached_ == kEndOfTime ? kEndOfTime
                                                : logic_->Promise(reached_, input.progress.is_live),
            .owes_rows = reached_ < input.time,
            .holds_rows = rows_.NextTime() != kEndOfTime || due,
            .due = due.value_or(kStartOfTime)};
  }

  std::optional<Work> NextWork(const Input& input) override {
    return Work{.run = std::bind_front(&OrderedStage::Release, this, input), .is_exclusive = true};
  }

  absl::Status Release(const Input& input, Thread& thread, Task::Pipeline pipeline) {
    const Emitter output{thread.arena, pipeline};
    for (size_t batches = 0; batches < kBatchesPerTask; ++batches) {
      const Arena::Scope scope(thread.arena);
      if (logic_->has_backlog()) {
        NES_RETURN_IF_ERROR(logic_->WorkOff(output));
      } else if (rows_.NextTime() < input.time) {
        NES_RETURN_IF_ERROR(logic_->Process(rows_.Release(input.time), output));
      }
    }
    if (logic_->has_backlog()) return absl::OkStatus();
    reached_ = std::min(rows_.NextTime(), input.time);
    if (reached_ != kEndOfTime) return logic_->Pass(reached_, output);
    // Time goes as far as the rows took it, filtered ones too, however the last blocks fell.
    NES_RETURN_IF_ERROR(logic_->Pass(input.progress.last_watermark, output));
    return logic_->Finish(output);
  }

  RowMerger rows_;
  const std::unique_ptr<OrderedLogic> logic_;
  std::vector<RowMerger*> sides_ = {&rows_};
  Ticks reached_ = kStartOfTime;  // The logic has had all rows before it.
};

}  // namespace

OrderedInput OrderedBy(const plan::KeyedOrder& order, const Window& window, const Schema& schema) {
  return {.window = window,
          .schema = schema,
          .time_column = order.time_column,
          .position_column = order.position_column};
}

std::unique_ptr<Operator> MakeOrderedStage(OrderedInput input, std::unique_ptr<OrderedLogic> logic,
                                           const OperatorContext& context) {
  return std::make_unique<OrderedStage>(std::move(input), std::move(logic), context);
}

}  // namespace nes
