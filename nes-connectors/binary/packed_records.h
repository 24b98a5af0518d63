// Records of a fixed size, with their numbers one after the other.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "nes-common/data/schema.h"
#include "nes-runtime/input/format/input_format.h"

namespace nes {

struct PackedLayout {
  Schema schema;                // A TIMESTAMP takes no bytes: it follows from the sample rate.
  std::vector<size_t> offsets;  // Of each column, within a frame.
  size_t frame_size = 0;        // One number of each column.
  size_t frames = 1;            // In each record. If the columns are arrays, their length.
  bool is_big_endian = false;
  double sample_rate = 0;             // Frames a second.
  int64_t start_time = 0;             // Of the first frame, in microseconds.
  std::optional<uint64_t> data_size;  // What follows is not read.

  size_t record_size() const { return frame_size * frames; }
};

// REQUIRES: a record has at least one byte.
std::unique_ptr<InputFormat> MakePackedFormat(PackedLayout layout);

}  // namespace nes
