// libFuzzer's way into the target that NES_FUZZ_TARGET names. See scripts/fuzz.
#include <cstddef>
#include <cstdint>
#include <cstdlib>

#include "nes-common/status.h"
#include "tests/fuzz/targets.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const char* const kName = std::getenv("NES_FUZZ_TARGET");
  NES_CHECK(kName != nullptr && nes::test::FuzzTargets().contains(kName));
  nes::test::FuzzTargets().at(kName)({reinterpret_cast<const char*>(data), size});
  return 0;
}
