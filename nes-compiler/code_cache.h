#pragma once

#include <cstddef>
#include <list>
#include <memory>
#include <mutex>
#include <string>

#include "absl/status/statusor.h"

#include "nes-compiler/backend/ir_builder.h"
#include "nes-compiler/backend/machine_code.h"

namespace nes {

// The machine code of recently used modules, by their MLIR text. Literals are not in that text, so
// pipelines of one shape share their code. Code that is in use outlives its entry. Safe for
// concurrent use.
class CodeCache {
 public:
  // Compiles the module of `ir` unless its code is here. `ir` is of no further use.
  absl::StatusOr<std::shared_ptr<const MachineCode>> Get(IrBuilder& ir);

  // How many modules have been compiled.
  size_t misses() const;

 private:
  struct Entry {
    std::string text;
    std::shared_ptr<const MachineCode> code;
  };

  mutable std::mutex mutex_;
  std::list<Entry> entries_;  // The most recently used first.
  size_t misses_ = 0;
};

}  // namespace nes
