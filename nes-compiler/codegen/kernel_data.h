#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/status.h"

#include "nes-common/data/arena.h"
#include "nes-common/data/constant.h"

namespace nes {

// Any value as generated code exchanges it: an integer widened to 64 bits, a double, or a Text.
using KernelWord = std::array<uint64_t, 2>;

// Where a kernel notes that a row failed. It carries on regardless, with harmless values.
struct KernelFault {
  uint64_t failure = 0;  // A number from AddFailure, or zero.
  KernelWord culprit{};
};

// What differs between queries that share compiled code: their literals and their error messages.
// Every kernel takes `parameters()` and a KernelFault as its first two arguments.
class KernelData {
 public:
  // Returns the parameter's position.
  size_t AddParameter(const Constant& value);

  // Any "{}" in `message` stands for a culprit of `culprit_type`.
  uint64_t AddFailure(std::string message, Type culprit_type);

  const KernelWord* parameters() const { return parameters_.data(); }

  absl::Status ToStatus(const KernelFault& fault) const;

 private:
  struct Failure {
    std::string message;
    Type culprit_type;
  };

  std::vector<KernelWord> parameters_;
  Arena texts_;
  std::vector<Failure> failures_;
};

}  // namespace nes
