#include "nes-worker/vitals.h"

#include <unistd.h>

#include <fstream>
#include <utility>

namespace nes {

uint64_t MachineMemory() { return sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE); }

proto::Vitals VitalsGauge::Read() {
  const auto time = std::chrono::steady_clock::now();
  const std::clock_t cpu = std::clock();
  const std::chrono::duration<double> elapsed = time - std::exchange(last_time_, time);
  const double busy = static_cast<double>(cpu - std::exchange(last_cpu_, cpu)) / CLOCKS_PER_SEC;
  uint64_t mapped_pages = 0;
  uint64_t resident_pages = 0;
  std::ifstream("/proc/self/statm") >> mapped_pages >> resident_pages;

  proto::Vitals vitals;
  vitals.set_cores(busy / elapsed.count());
  vitals.set_resident_bytes(resident_pages * sysconf(_SC_PAGESIZE));
  return vitals;
}

}  // namespace nes
