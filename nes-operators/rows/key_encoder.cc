#include "nes-operators/rows/key_encoder.h"

#include <cmath>
#include <limits>
#include <type_traits>

#include "nes-common/data/type_dispatch.h"

namespace nes {
namespace {

template <typename Number>
void AppendBits(Number number, std::string& bytes) {
  bytes.append(reinterpret_cast<const char*>(&number), sizeof(number));
}

template <typename Stored>
void AppendValue(const ColumnData& column, size_t row, std::string& bytes) {
  const Stored value = column.As<Stored>()[row];
  if constexpr (std::is_same_v<Stored, Text>) {
    AppendBits(static_cast<uint32_t>(value.size), bytes);
    bytes.append(value.data, value.size);
  } else if constexpr (std::is_floating_point_v<Stored>) {
    // Adding zero turns -0.0 into 0.0.
    AppendBits(std::isnan(value) ? std::numeric_limits<Stored>::quiet_NaN() : value + 0, bytes);
  } else {
    AppendBits(value, bytes);
  }
}

}  // namespace

KeyEncoder::KeyEncoder(const Schema& schema, absl::Span<const size_t> key_columns) {
  for (const size_t column : key_columns) {
    DispatchOnStorage(schema[column].type,
                      [&]<typename Stored>() { keys_.push_back({column, AppendValue<Stored>}); });
  }
}

absl::string_view KeyEncoder::Encode(const Batch& batch, size_t row) {
  bytes_.clear();
  for (const auto& [column, append] : keys_) {
    const bool is_null = batch.columns[column].IsNull(row);
    bytes_ += is_null ? '0' : '1';
    if (!is_null) append(batch.columns[column], row, bytes_);
  }
  return bytes_;
}

}  // namespace nes
