#include "nes-connectors/binary/packed_records.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <type_traits>
#include <utility>

#include "absl/strings/str_format.h"

#include "nes-common/data/array.h"
#include "nes-common/data/type_dispatch.h"

namespace nes {
namespace {

class PackedRecords final : public Records {
 public:
  PackedRecords(const PackedLayout& layout, Text bytes, size_t count, uint64_t first_frame,
                Arena& arena)
      : layout_(layout), bytes_(bytes), count_(count), first_frame_(first_frame), arena_(arena) {}

  size_t size() const override { return count_; }
  size_t lines() const override { return count_; }
  size_t OffsetOf(uint32_t record) const override { return record * layout_.record_size(); }

  void Convert(size_t column, Selection records, ColumnData output,
               std::vector<uint32_t>& /*unread*/) override {
    const Type type = layout_.schema[column].type;
    if (type == Type::kTimestamp) {
      for (const uint32_t record : records) output.As<int64_t>()[record] = TimeOf(record);
      return;
    }
    DispatchOnStorage(IsArray(type) ? ElementOf(type) : type, [&]<typename Stored>() {
      if constexpr (std::is_arithmetic_v<Stored>) {
        for (const uint32_t record : records) {
          const size_t offset = OffsetOf(record) + layout_.offsets[column];
          if (IsArray(type)) {
            output.As<Text>()[record] = ArrayAt<Stored>(offset, ElementOf(type));
          } else {
            output.As<Stored>()[record] = NumberAt<Stored>(offset);
          }
        }
      }
    });
  }

  // Any bytes are a value.
  Flaw Judge(size_t /*column*/, uint32_t /*record*/) override { NES_UNREACHABLE(); }
  std::string Explain(size_t /*column*/, uint32_t /*record*/) override { NES_UNREACHABLE(); }

 private:
  int64_t TimeOf(uint32_t record) const {
    constexpr double kLatest = 0x1p61;
    const auto frame = static_cast<double>(first_frame_ + (record * layout_.frames));
    return layout_.start_time + std::llround(std::min(frame * 1e6 / layout_.sample_rate, kLatest));
  }

  template <typename Stored>
  Stored NumberAt(size_t offset) const {
    std::array<char, sizeof(Stored)> bytes;
    std::copy_n(bytes_.data + offset, bytes.size(), bytes.begin());
    if (layout_.is_big_endian) std::ranges::reverse(bytes);
    return std::bit_cast<Stored>(bytes);
  }

  template <typename Stored>
  Text ArrayAt(size_t offset, Type element) const {
    ArrayBuilder builder(element);
    for (size_t frame = 0; frame < layout_.frames; ++frame)
      builder.Append(NumberAt<Stored>(offset + (frame * layout_.frame_size)));
    char* packed = arena_.Allocate<char>(builder.packed_size());
    builder.PackInto(packed);
    return {.data = packed, .size = builder.packed_size()};
  }

  const PackedLayout& layout_;
  Text bytes_;
  size_t count_;
  uint64_t first_frame_;
  Arena& arena_;
};

class PackedFormat final : public InputFormat {
 public:
  explicit PackedFormat(PackedLayout layout) : layout_(std::move(layout)) {}

  size_t MeasureWholeRecords(absl::string_view bytes) const override {
    return CountLines(bytes) * layout_.record_size();
  }

  size_t MeasureFirstRecord(absl::string_view bytes) const override {
    return std::min(bytes.size(), layout_.record_size());
  }

  size_t CountLines(absl::string_view bytes) const override {
    return bytes.size() / layout_.record_size();
  }

  std::unique_ptr<Records> Split(Text records, uint64_t position, Arena& arena,
                                 ReportBad report) const override {
    if (layout_.data_size)
      records.size =
          std::min(records.size, *layout_.data_size - std::min(*layout_.data_size, position));
    const size_t whole = MeasureWholeRecords(records.view());
    if (whole < records.size) {
      report(whole, [&] {
        return absl::StrFormat(
            "The last record has only %d of its %d bytes. Check the columns' types and "
            "array_length.",
            records.size - whole, layout_.record_size());
      });
    }
    return std::make_unique<PackedRecords>(layout_, records, whole / layout_.record_size(),
                                           position / layout_.frame_size, arena);
  }

 private:
  const PackedLayout layout_;
};

}  // namespace

std::unique_ptr<InputFormat> MakePackedFormat(PackedLayout layout) {
  return std::make_unique<PackedFormat>(std::move(layout));
}

}  // namespace nes
