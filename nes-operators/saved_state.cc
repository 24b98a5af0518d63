#include "nes-operators/saved_state.h"

#include <algorithm>
#include <numeric>

#include "boost/endian/conversion.hpp"

#include "nes-common/data/batch_codec.h"
#include "nes-operators/rows/row_buffer.h"

namespace nes {
namespace {

Batch CopyRange(const Schema& schema, const Batch& rows, size_t first, size_t count, Arena& arena) {
  const Selection range{.rows = arena.Allocate<uint32_t>(count), .size = count};
  std::iota(range.rows, range.rows + count, first);
  const Batch copy = AllocateColumnList(schema.size(), count, arena);
  for (size_t column = 0; column < schema.size(); ++column) {
    copy.columns[column] = Gather(schema[column], rows.columns[column], range, arena);
  }
  return copy;
}

}  // namespace

void StateWriter::WriteNumber(int64_t number) {
  const int64_t ordered = boost::endian::native_to_little(number);
  bytes_.append(reinterpret_cast<const char*>(&ordered), sizeof(ordered));
}

void StateWriter::WriteBytes(absl::string_view bytes) {
  WriteNumber(static_cast<int64_t>(bytes.size()));
  bytes_.append(bytes.begin(), bytes.end());
}

void StateWriter::WriteRows(const Schema& schema, const Batch& rows, size_t first) {
  std::string encoded;
  for (; first < rows.size; first += kBatchRows) {
    const Arena::Scope scope(arena_);
    const size_t count = std::min(kBatchRows, rows.size - first);
    EncodeBatch(schema, CopyRange(schema, rows, first, count, arena_), encoded);
  }
  WriteBytes(encoded);
}

absl::string_view StateReader::Take(uint64_t size) {
  if (!status_.ok() || !Expect(size <= rest_.size())) return {};
  const absl::string_view taken = rest_.substr(0, size);
  rest_.remove_prefix(size);
  return taken;
}

int64_t StateReader::ReadNumber() {
  int64_t ordered = 0;
  std::ranges::copy(Take(sizeof(ordered)), reinterpret_cast<char*>(&ordered));
  return boost::endian::little_to_native(ordered);
}

bool StateReader::ReadFlag() { return Take(1) == "\1"; }

absl::string_view StateReader::ReadBytes() { return Take(ReadNumber()); }

void StateReader::ReadRows(const Schema& schema,
                           absl::FunctionRef<absl::Status(const Batch&)> consume) {
  status_.Update(DecodeBatches(schema, ReadBytes(), arena_, consume));
}

bool StateReader::Expect(bool is_sound) {
  if (!is_sound) status_.Update(absl::DataLossError("An operator's saved state is malformed."));
  return is_sound;
}

absl::Status StateReader::Finish() && {
  Expect(rest_.empty());
  return status_;
}

}  // namespace nes
