#include "nes-operators/ordered/lookback.h"

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"

#include "nes-operators/ordered/ordered_stage.h"
#include "nes-operators/rows/key_encoder.h"
#include "nes-operators/rows/row_buffer.h"

namespace nes {
namespace {

// The last few values of one column for one key. A value is its bytes, or nothing for NULL.
class LastValues {
 public:
  // The value that lies `distance` back, if there is one.
  const std::optional<std::string>& Oldest(size_t distance) const {
    static const std::optional<std::string> kNone;
    return values_.size() < distance ? kNone : values_[oldest_];
  }

  // Keeps `distance` values. `charge` grows with the memory that they take.
  void Push(std::optional<absl::string_view> value, size_t distance, MemoryCharge& charge) {
    const bool is_full = values_.size() == distance;
    std::optional<std::string>& slot = is_full ? values_[oldest_] : values_.emplace_back();
    if (is_full) oldest_ = (oldest_ + 1) % distance;
    if (!is_full) charge.Add(sizeof(slot) + value.value_or("").size());
    if (!value) return slot.reset();
    if (!slot) slot.emplace();
    slot->assign(value->data(), value->size());
  }

  void Save(StateWriter& writer) const {
    for (size_t age = 0; age < values_.size(); ++age) {
      const std::optional<std::string>& value = values_[(oldest_ + age) % values_.size()];
      writer.BeginEntry();
      writer.WriteFlag(value.has_value());
      if (value) writer.WriteBytes(*value);
    }
    writer.EndList();
  }

  void Restore(StateReader& reader, Type type, size_t distance, MemoryCharge& charge) {
    while (reader.HasEntry()) {
      const auto value = reader.ReadFlag() ? std::optional(reader.ReadBytes()) : std::nullopt;
      if (reader.Expect(!value || IsStoredAsText(type) || value->size() == WidthOf(type)))
        Push(value, distance, charge);
    }
  }

 private:
  std::vector<std::optional<std::string>> values_;  // A ring, once it is full.
  size_t oldest_ = 0;
};

std::optional<absl::string_view> ReadBytes(Type type, const ColumnData& column, size_t row) {
  if (column.IsNull(row)) return std::nullopt;
  if (IsStoredAsText(type)) return column.As<Text>()[row].view();
  return absl::string_view(column.As<char>() + (row * WidthOf(type)), WidthOf(type));
}

void WriteBytes(const std::optional<std::string>& bytes, Type type, const ColumnData& column,
                size_t row, Arena& arena) {
  if (!bytes) {
    column.SetNull(row);
  } else if (IsStoredAsText(type)) {
    column.As<Text>()[row] = arena.Copy(*bytes);
  } else {
    std::ranges::copy(*bytes, column.As<char>() + (row * bytes->size()));
  }
}

class LookbackLogic final : public OrderedLogic {
 public:
  LookbackLogic(const plan::Lookback& lookback, const Schema& input)
      : calls_(lookback.calls),
        output_(lookback.Output(input)),
        keys_(input, lookback.order.key_columns) {}

  absl::Status Process(const Batch& rows, const Emitter& output) override {
    const size_t width = rows.columns.size();
    const Batch extended = AllocateColumnList(output_.size(), rows.size, output.arena);
    std::ranges::copy(rows.columns, extended.columns.begin());
    for (size_t column = width; column < output_.size(); ++column) {
      extended.columns[column] = ZeroColumn(output_[column], rows.size, output.arena);
    }
    for (size_t row = 0; row < rows.size; ++row) {
      std::vector<LastValues>& by_call = LastValuesOf(keys_.Encode(rows, row));
      for (size_t index = 0; index < calls_.size(); ++index) {
        Answer(calls_[index], by_call[index], rows, row, extended.columns[width + index],
               output.arena);
      }
    }
    return output.Emit(extended);
  }

  void Save(StateWriter& writer) const override {
    for (const auto& [key, by_call] : last_values_) {
      writer.BeginEntry();
      writer.WriteBytes(key);
      for (const LastValues& earlier : by_call) earlier.Save(writer);
    }
    writer.EndList();
  }

  void Restore(StateReader& reader) override {
    while (reader.HasEntry()) {
      std::vector<LastValues>& by_call = LastValuesOf(reader.ReadBytes());
      for (size_t index = 0; index < calls_.size(); ++index) {
        const plan::Lookback::Call& call = calls_[index];
        by_call[index].Restore(reader, output_[call.column].type, call.distance, charge_);
      }
    }
  }

 private:
  std::vector<LastValues>& LastValuesOf(absl::string_view key) {
    const auto [entry, is_new] = last_values_.try_emplace(key, calls_.size());
    if (is_new)
      charge_.Add((2 * sizeof(*entry)) + key.size() + (calls_.size() * sizeof(LastValues)));
    return entry->second;
  }

  void Answer(const plan::Lookback::Call& call, LastValues& earlier, const Batch& rows, size_t row,
              const ColumnData& answers, Arena& arena) {
    const Type type = output_[call.column].type;
    const std::optional<absl::string_view> own = ReadBytes(type, rows.columns[call.column], row);
    const bool counts = own || !call.skips_nulls;
    if (counts && call.counts_own_row) earlier.Push(own, call.distance, charge_);
    WriteBytes(earlier.Oldest(call.distance), type, answers, row, arena);
    if (counts && !call.counts_own_row) earlier.Push(own, call.distance, charge_);
  }

  const std::vector<plan::Lookback::Call> calls_;
  const Schema output_;
  KeyEncoder keys_;
  absl::flat_hash_map<std::string, std::vector<LastValues>> last_values_;  // By key, then by call.
  MemoryCharge charge_;
};

}  // namespace

std::unique_ptr<Operator> MakeLookback(const plan::Lookback& lookback, const Schema& input,
                                       const OperatorContext& context) {
  return MakeOrderedStage(OrderedBy(lookback.order, lookback.window, input),
                          std::make_unique<LookbackLogic>(lookback, input), context);
}

}  // namespace nes
