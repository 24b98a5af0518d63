#pragma once

#include <cstddef>
#include <memory>
#include <optional>

#include "absl/strings/string_view.h"

#include "nes-operators/group_table.h"
#include "nes-operators/ordered/ordered_stage.h"
#include "nes-operators/rows/key_encoder.h"
#include "nes-operators/rows/row_buffer.h"

namespace nes {

// What the aggregates share whose windows are marked out by each key's own rows. They consume the
// aggregate's states followed by its cues, and emit the closed schema. An open window's state is a
// table with one group, so the same generated code serves as for any other aggregate.
class RunLogic : public OrderedLogic {
 public:
  // The columns that it consumes.
  static Schema InputOf(const Aggregate& aggregate);

  absl::Status Process(const Batch& rows, const Emitter& output) final;
  absl::Status Pass(Ticks time, const Emitter& output) final;
  absl::Status Finish(const Emitter& output) final;
  Ticks Promise(Ticks time, bool is_live) const final;

 protected:
  struct Row {
    Ticks time;
    absl::string_view key;
    size_t index;
    const GroupTable::Groups& groups;
    absl::Span<const ColumnData> cues;

    absl::Status AddTo(GroupTable& table) const { return table.Add(groups, index, index + 1); }

    // Whether that cue is TRUE.
    bool Has(size_t cue) const {
      return !cues[cue].IsNull(index) && cues[cue].As<uint8_t>()[index] != 0;
    }
  };

  RunLogic(const Aggregate& aggregate, std::unique_ptr<const Combiner> combiner);

  // OnTime has been called with the row's time.
  virtual absl::Status OnRow(const Row& row, const Emitter& output) = 0;

  // No row before `time` will follow.
  virtual absl::Status OnTime(Ticks /*time*/, const Emitter& /*output*/) {
    return absl::OkStatus();
  }
  virtual absl::Status OnEnd(const Emitter& /*output*/) { return absl::OkStatus(); }

  // The least start and end that an open window can come out with. Nothing if none is open.
  virtual std::optional<Period> LeastBounds() const = 0;

  const GroupTableFactory& tables() const { return tables_; }
  std::unique_ptr<GroupTable> MakeTable() const { return tables_.Make(1); }
  absl::Status EmitWindow(Ticks start, std::optional<Ticks> end, const GroupTable& table,
                          const Emitter& output);

 private:
  absl::Status Flush(const Emitter& output);

  const Bound promises_;
  const size_t state_columns_;
  const Schema closed_schema_;
  const GroupTableFactory tables_;
  KeyEncoder keys_;
  RowBuffer closed_;
};

}  // namespace nes
