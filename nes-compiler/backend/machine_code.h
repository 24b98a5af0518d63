#pragma once

#include <memory>
#include <mutex>
#include <string>

#include "absl/status/statusor.h"

#include "nes-compiler/backend/ir_builder.h"

namespace llvm::orc {
class LLJIT;
}  // namespace llvm::orc

namespace nes {

// A module compiled for this machine's CPU. The code is freed with the object.
class MachineCode {
 public:
  // Lowers the module of `ir` in place, so `ir` is of no further use.
  static absl::StatusOr<std::shared_ptr<const MachineCode>> Compile(IrBuilder& ir);

  explicit MachineCode(std::unique_ptr<llvm::orc::LLJIT> jit);
  ~MachineCode();

  // The address of a function of the module. Safe for concurrent use.
  absl::StatusOr<void*> Find(const std::string& function) const;

 private:
  mutable std::mutex mutex_;  // The first lookup generates the code, and others wait for it here.
  std::unique_ptr<llvm::orc::LLJIT> jit_;
};

}  // namespace nes
