#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <string>
#include <vector>

#include "absl/status/status.h"

#include "nes-common/data/arena.h"
#include "nes-common/data/constant.h"
#include "nes-functions/native/native_call.h"

namespace nes {

using KernelWord = Word;

// What one run of a kernel shares with C++. Generated code knows this layout.
struct KernelContext {
  static constexpr uint64_t kNativeFailure = UINT64_MAX;

  // The texts that the kernel makes go to `arena`.
  explicit KernelContext(Arena& arena) : call(arena) {}

  // The first failure: zero, a number from AddFailure, or kNativeFailure if `call` has it. The
  // kernel carries on regardless, with harmless values.
  uint64_t failure = 0;
  KernelWord culprit{};
  const char* no_text = kNoText.data();
  NativeCall call;
};

// What differs between queries that share compiled code: their literals, native functions and error
// messages. Every kernel takes `parameters()` and a KernelContext as its first two arguments.
class KernelData {
 public:
  // Returns the parameter's position.
  size_t AddParameter(const Constant& value);

  // Returns the position of a parameter that points to a copy of `function`.
  size_t AddFunction(const NativeFunction& function);

  // Any "{}" in `message` stands for a culprit of `culprit_type`.
  uint64_t AddFailure(std::string message, Type culprit_type);

  const KernelWord* parameters() const { return parameters_.data(); }

  absl::Status ToStatus(const KernelContext& context) const;

 private:
  struct Failure {
    std::string message;
    Type culprit_type;
  };

  std::vector<KernelWord> parameters_;
  Arena texts_;
  std::deque<NativeFunction> functions_;
  std::vector<Failure> failures_;
};

}  // namespace nes
