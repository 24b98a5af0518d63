#pragma once

#include <memory>
#include <vector>

#include "nes-operators/group_table.h"
#include "nes-operators/timed_operator.h"
#include "nes-operators/windows/slice_store.h"

namespace nes {

// What the aggregates over fixed windows share: they combine states per slice and key.
//
// They consume batches of the aggregate's state schema. Lifting rows and lowering results are steps
// of the pipelines around them.
class SlicedAggregate : public TimedOperator {
 public:
  absl::Status Consume(const Batch& batch, Origin origin, Thread& thread) final;

 protected:
  using Slices = SliceStore<GroupTable>::Slices;
  using Parts = Slices::mapped_type;

  // A task emits whole windows, and takes no further one once it has this many groups.
  static constexpr size_t kGroupsPerTask = 8192;

  SlicedAggregate(const Aggregate& aggregate, std::unique_ptr<const Combiner> combiner,
                  const OperatorContext& context);

  const Aggregate& aggregate() const { return aggregate_; }
  const GroupTableFactory& tables() const { return tables_; }
  SliceStore<GroupTable>& store() { return store_; }

  void Seal(const Input& input) override { store_.Seal(input.time); }

  // These are about the open slices. The saved list ends after the entries that `SaveSealed` adds.
  void SaveContent(StateWriter& writer) const override;
  void RestoreContent(StateReader& reader, Thread& thread) override;
  virtual void SaveSealed(StateWriter& /*writer*/) const {}
  void SaveSlice(Ticks start, const PackedGroups& groups, StateWriter& writer) const;

  static absl::StatusOr<std::shared_ptr<GroupTable>> Unite(Parts parts, Arena& arena);

  // Passes out the groups of `table`, each after the `bounds`.
  static absl::Status Emit(absl::Span<const Ticks> bounds, const GroupTable& table, Arena& arena,
                           Task::Pipeline pipeline);

  // The same for a closed window, unless it began before the query had all of its input.
  absl::Status EmitWindow(Period closed, const GroupTable& table, Arena& arena,
                          Task::Pipeline pipeline) const;

 private:
  absl::Status RestoreSlice(Ticks start, const Batch& groups, Thread& thread);

  const Aggregate aggregate_;
  const Schema shown_states_;  // For late ones.
  const GroupTableFactory tables_;
  SliceStore<GroupTable> store_;
};

}  // namespace nes
