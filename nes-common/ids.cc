#include "nes-common/ids.h"

#include <random>

namespace nes {

uint64_t MakeUniqueNumber() {
  std::random_device device;
  return std::uniform_int_distribution<uint64_t>(1, UINT64_MAX)(device);
}

}  // namespace nes
