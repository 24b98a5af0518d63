#include "nes-worker/vitals.h"

#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <string>
#include <utility>

namespace nes {
namespace {

// Version 2 of control groups has one line, "0::PATH". Each group above it may have a limit too.
std::filesystem::path OwnControlGroup() {
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    if (line.starts_with("0::/")) return line.substr(4);
  }
  return {};
}

}  // namespace

uint64_t MachineMemory() {
  uint64_t least = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  const auto heed = [&](const std::filesystem::path& file) {
    if (uint64_t limit = 0; std::ifstream(file) >> limit) least = std::min(least, limit);
  };
  std::filesystem::path group = "/sys/fs/cgroup";
  heed(group / "memory/memory.limit_in_bytes");  // Version 1, as seen from a container.
  heed(group / "memory.max");
  for (const std::filesystem::path& part : OwnControlGroup()) heed((group /= part) / "memory.max");
  return least;
}

proto::Vitals VitalsGauge::Read(const std::map<std::string, uint64_t>& sent_bytes) {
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
  for (const auto& [peer, bytes] : sent_bytes) {
    const uint64_t growth = bytes - std::exchange(last_sent_bytes_[peer], bytes);
    proto::Vitals::Traffic& traffic = *vitals.add_traffic();
    traffic.set_to(peer);
    traffic.set_bytes(bytes);
    traffic.set_bytes_per_second(static_cast<double>(growth) / elapsed.count());
  }
  return vitals;
}

}  // namespace nes
