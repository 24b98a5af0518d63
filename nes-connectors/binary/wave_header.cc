#include "nes-connectors/binary/wave_header.h"

#include <algorithm>
#include <cstring>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"

#include "nes-common/status.h"

namespace nes {
namespace {

constexpr size_t kChunkHeaderSize = 8;

// 0 if it lies beyond the end.
template <typename Integer>
Integer NumberAt(absl::string_view bytes, size_t offset) {
  Integer number = 0;
  if (offset + sizeof(number) <= bytes.size())
    std::memcpy(&number, bytes.data() + offset, sizeof(number));
  return number;
}

absl::Status ReadFormatChunk(absl::string_view chunk, WaveHeader& header) {
  constexpr uint16_t kIntegers = 1;
  constexpr uint16_t kFloats = 3;
  constexpr uint16_t kExtensible = 0xFFFE;
  const auto tag = NumberAt<uint16_t>(chunk, 0);
  const uint16_t coding = tag == kExtensible ? NumberAt<uint16_t>(chunk, 24) : tag;
  const auto bits = NumberAt<uint16_t>(chunk, 14);
  header.channels = NumberAt<uint16_t>(chunk, 2);
  header.sample_rate = NumberAt<uint32_t>(chunk, 4);
  for (const Type type :
       {Type::kUInt8, Type::kInt16, Type::kInt32, Type::kFloat32, Type::kFloat64}) {
    if (bits != 8 * WidthOf(type) || coding != (IsFloat(type) ? kFloats : kIntegers)) continue;
    header.sample_type = type;
    if (header.channels > 0 && header.sample_rate > 0) return absl::OkStatus();
  }
  return InvalidInput(
      "The WAV file has %d channels of %d-bit samples in coding %d. Convert it to PCM of 8, 16 or "
      "32 bits, or to floats.",
      header.channels, bits, coding);
}

}  // namespace

bool IsWave(absl::string_view start) {
  return start.size() >= kWaveSignatureSize && absl::StartsWith(start, "RIFF") &&
         start.substr(8, 4) == "WAVE";
}

absl::StatusOr<std::optional<WaveHeader>> ReadWaveHeader(absl::string_view start) {
  WaveHeader header;
  for (uint64_t offset = kWaveSignatureSize; offset + kChunkHeaderSize <= start.size();) {
    const absl::string_view name = start.substr(offset, 4);
    const uint64_t size = NumberAt<uint32_t>(start, offset + 4);
    offset += kChunkHeaderSize;
    if (name == "data") {
      if (header.channels == 0)
        return InvalidInput("The WAV file does not say what its samples are. Save it again.");
      header.size = offset;
      // Recorders that stream put zero there, or a number near one of the two largest.
      constexpr uint64_t kLeastPlaceholder = 0x7FFF'0000;
      if (size > 0 && size < kLeastPlaceholder) header.data_size = size;
      return header;
    }
    if (offset + size > start.size()) break;
    if (name == "fmt ") NES_RETURN_IF_ERROR(ReadFormatChunk(start.substr(offset, size), header));
    offset += size + (size % 2);
  }
  return std::nullopt;
}

bool HasWrongSize(const WaveHeader& header, absl::string_view start, bool is_whole) {
  if (!header.data_size) return false;
  const uint64_t end = header.size + *header.data_size;
  if (end > start.size()) return is_whole;
  const absl::string_view next_name =
      start.substr(std::min<uint64_t>(end + (end % 2), start.size()), 4);
  return !std::ranges::all_of(next_name, absl::ascii_isprint);
}

}  // namespace nes
