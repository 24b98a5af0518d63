#include "nes-federation/flink/json_rows.h"

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <fstream>
#include <type_traits>
#include <utility>
#include <vector>

#include "absl/strings/numbers.h"
#include "simdjson.h"

#include "nes-common/data/type_dispatch.h"
#include "nes-common/status.h"
#include "nes-common/suggestion.h"
#include "nes-federation/flink/flink_query.h"
#include "nes-federation/flink/flink_values.h"
#include "nes-operators/rows/row_buffer.h"

namespace nes::flink {
namespace {

using simdjson::dom::element;

// The years 1000 to 8000, which leaves room for any window within the years that Flink has.
constexpr Period kMilliseconds = {-30'610'224'000'000, 190'288'396'800'000};

const Column kMarker{.name = {kMarkerColumn}, .type = Type::kBoolean};
const Column kTime{.name = {kMillisecondsColumn}, .type = Type::kInt64};

// Null if Flink can have it.
template <typename Stored>
const char* FindFlaw(Stored value) {
  if constexpr (std::is_floating_point_v<Stored>) {
    if (!std::isfinite(value)) return "is nan or infinite";
  } else if constexpr (std::is_same_v<Stored, uint64_t>) {
    if (value > INT64_MAX) return "is beyond INT64";
  } else if constexpr (std::is_same_v<Stored, Text>) {
    if (!simdjson::validate_utf8(value.data, value.size)) return "is not UTF-8";
  }
  return nullptr;
}

absl::Status CheckValues(const Column& column, ColumnData data, size_t rows) {
  return DispatchOnStorage(column.type, [&]<typename Stored>() {
    for (size_t row = 0; row < rows; ++row) {
      const char* const flaw = data.IsNull(row) ? nullptr : FindFlaw(data.As<Stored>()[row]);
      if (flaw == nullptr) continue;
      return InvalidInput(
          "A value for `%s` %s, and Flink would not treat that as we do. Filter such rows out.",
          column.name.spelling, flaw);
    }
    return absl::OkStatus();
  });
}

template <typename Stored>
bool ReadValue(element value, Arena& arena, Stored& stored) {
  if constexpr (std::is_same_v<Stored, Text>) {
    std::string_view text;
    if (value.get(text) != simdjson::SUCCESS) return false;
    stored = arena.Copy(absl::string_view(text.data(), text.size()));
  } else if constexpr (std::is_floating_point_v<Stored>) {
    double number = 0;
    std::string_view word;  // NaN or Infinity.
    if (value.get(number) != simdjson::SUCCESS &&
        (value.get(word) != simdjson::SUCCESS ||
         !absl::SimpleAtod({word.data(), word.size()}, &number)))
      return false;
    stored = static_cast<Stored>(number);
  } else {
    int64_t number = value.is_bool() && value.get_bool().value_unsafe() ? 1 : 0;
    if (!value.is_bool() && value.get(number) != simdjson::SUCCESS) return false;
    stored = static_cast<Stored>(number);
  }
  return true;
}

bool ReadField(element value, const Column& column, ColumnData data, size_t row, Arena& arena) {
  return DispatchOnStorage(column.type, [&]<typename Stored>() {
    Stored& stored = data.As<Stored>()[row] = {};
    if (!value.is_null()) return ReadValue(value, arena, stored);
    if (column.nullable) data.SetNull(row);
    return column.nullable;
  });
}

class ResultReader {
 public:
  ResultReader(const Schema& schema, Arena& arena) : schema_(schema), arena_(arena) {}

  // Until the batch is full or the file ends.
  absl::StatusOr<Batch> ReadBatch(std::istream& file) {
    Batch batch = AllocateBatch(schema_, kBatchRows, arena_);
    for (batch.size = 0; batch.size < kBatchRows && std::getline(file, line_);) {
      if (!ReadLine(batch))
        return absl::DataLossError("A result does not have the query's columns: " + Excerpt(line_));
    }
    return batch;
  }

  Ticks closed_until() const { return closed_until_; }

 private:
  bool ReadLine(Batch& batch) {
    simdjson::dom::object row;
    if (parser_.parse(line_).get(row) != simdjson::SUCCESS || row.size() != schema_.size() + 1)
      return false;
    auto field = row.begin();
    if (int64_t end = 0; field.value().get(end) == simdjson::SUCCESS) {
      closed_until_ = std::max(closed_until_, end);
      return true;
    }
    for (size_t column = 0; column < schema_.size(); ++column) {
      if (!ReadField((++field).value(), schema_[column], batch.columns[column], batch.size, arena_))
        return false;
    }
    ++batch.size;
    return true;
  }

  const Schema& schema_;
  Arena& arena_;
  simdjson::dom::parser parser_;
  std::string line_;
  Ticks closed_until_ = kStartOfTime;
};

}  // namespace

InputEncoder::InputEncoder(Schema schema, size_t time_column, const Window& window)
    : schema_(std::move(schema)),
      time_column_(time_column),
      millisecond_(absl::Milliseconds(1) / window.tick()) {
  Schema written = {kMarker, kTime};
  const std::vector<std::string> names = NameColumns(schema_);
  for (size_t index = 0; index < schema_.size(); ++index) {
    Column& column = written.emplace_back(schema_[index]);
    column.name = {names[index]};
    if (column.type == Type::kTimestamp || column.type == Type::kInterval)
      column.type = Type::kInt64;
  }
  const Declaration& json = *ChooseFormat(Direction::kSink, "JSON", "").value();
  format_ = Registry<OutputFormatFactory>::Find(json.name)->create(
      Options::Make(json.options, {}).value(), written);
}

absl::StatusOr<std::string> InputEncoder::Encode(const Batch& rows, Arena& arena) const {
  for (size_t column = 0; column < schema_.size(); ++column)
    NES_RETURN_IF_ERROR(CheckValues(schema_[column], rows.columns[column], rows.size));
  const ColumnData milliseconds = AllocateColumn(kTime, rows.size, arena);
  for (size_t row = 0; row < rows.size; ++row) {
    const Ticks time = rows.columns[time_column_].As<Ticks>()[row];
    const int64_t floor = (time / millisecond_) - (time % millisecond_ < 0 ? 1 : 0);
    if (!kMilliseconds.Holds(floor))
      return InvalidInput(
          "A row's time lies outside the years 1000 to 8000. Filter such rows out.");
    milliseconds.As<int64_t>()[row] = floor;
  }
  return EncodeWith(/*are_markers=*/false, milliseconds, rows, arena);
}

std::string InputEncoder::EncodeMarker(Ticks end) const {
  Arena arena;
  const Batch zeros = AllocateColumnList(schema_.size(), 1, arena);
  for (size_t column = 0; column < schema_.size(); ++column)
    zeros.columns[column] = ZeroColumn(schema_[column], 1, arena);
  return EncodeWith(/*are_markers=*/true, FillColumn(kTime, (end / millisecond_) - 1, 1, arena),
                    zeros, arena);
}

std::string InputEncoder::EncodeWith(bool are_markers, ColumnData milliseconds, const Batch& rows,
                                     Arena& arena) const {
  const Batch all = AllocateColumnList(schema_.size() + 2, rows.size, arena);
  all.columns[0] = AllocateColumn(kMarker, rows.size, arena);
  std::fill_n(all.columns[0].As<uint8_t>(), rows.size, are_markers ? 1 : 0);
  all.columns[1] = milliseconds;
  std::ranges::copy(rows.columns, all.columns.begin() + 2);
  std::string lines;
  format_->Encode(all, arena, lines);
  return lines;
}

absl::StatusOr<Ticks> ReadResults(const std::string& path, const Schema& schema, Arena& arena,
                                  absl::FunctionRef<absl::Status(const Batch&)> consume) {
  std::ifstream file(path);
  ResultReader reader(schema, arena);
  while (file.good()) {
    const Arena::Scope scope(arena);
    NES_ASSIGN_OR_RETURN(const Batch batch, reader.ReadBatch(file));
    if (batch.size > 0) NES_RETURN_IF_ERROR(consume(batch));
  }
  if (!file.eof()) return SystemError(errno, "Cannot read '" + path + "'");
  return reader.closed_until();
}

}  // namespace nes::flink
