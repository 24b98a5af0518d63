#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"

#include "nes-runtime/input/format/record_stream.h"
#include "nes-runtime/sharing/sample_gate.h"

namespace nes {

// For a Broadcast of a live source's blocks, each cut into whole records.
class RunCodec {
 public:
  struct Parcel {
    uint64_t number = 0;
    size_t block_size = 0;
    Ending ending = Ending::kMore;
    SampleMark sample;
    Instant arrival = kUnknownInstant;
    Arena memory;
    RecordRun run;  // Its records lie in `memory`.
    // To be used in place of the run's format, if it is not null.
    std::unique_ptr<const InputFormat> parsed_once;

    size_t size() const;
  };

  std::string Pack(const Parcel& parcel);
  std::shared_ptr<Parcel> Unpack(absl::string_view packed) const;

 private:
  // What detection has found. It seldom changes, and stays in memory.
  struct Findings {
    std::shared_ptr<const InputFormat> format;
    std::vector<std::string> warnings;

    bool operator==(const Findings&) const = default;
  };

  std::vector<Findings> findings_;
};

}  // namespace nes
