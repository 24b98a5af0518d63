// What precedes the samples in a WAV file.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

#include "nes-common/data/type.h"

namespace nes {

struct WaveHeader {
  size_t size = 0;
  Type sample_type = Type::kInt16;
  size_t channels = 0;
  uint32_t sample_rate = 0;
  std::optional<uint64_t> data_size;  // A recorder that streams cannot know it.
};

// The bytes that tell whether an input is a WAV file.
inline constexpr size_t kWaveSignatureSize = 12;

bool IsWave(absl::string_view start);

// Nothing if `start` ends within the header. REQUIRES: IsWave(start).
absl::StatusOr<std::optional<WaveHeader>> ReadWaveHeader(absl::string_view start);

// Whether `start` shows that the samples end elsewhere than the header says, as after a power cut.
bool HasWrongSize(const WaveHeader& header, absl::string_view start, bool is_whole);

}  // namespace nes
