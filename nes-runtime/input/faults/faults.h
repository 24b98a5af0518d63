#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace nes {

struct Fault {
  size_t offset = 0;  // Of its record, within the block.
  size_t line = 0;    // Within the block, from 0.
  std::string reason;
  std::string record;
};

// The faults of one kind in one block.
struct Faults {
  static constexpr size_t kReported = 3;

  bool keeps_records = false;  // For `rejects`.
  uint64_t count = 0;
  std::vector<Fault> first;  // The earliest kReported in order, or with their records all.
};

struct BlockFaults {
  Faults bad_records;
  Faults malformed_values;  // Read as NULL.
  Faults without_time;      // Left out, since no window can hold them.
  Faults in_future;         // Left out by max_clock_skew.
  Faults late;              // Only for `rejects`.
};

}  // namespace nes
