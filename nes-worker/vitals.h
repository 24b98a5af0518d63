// What the worker's process takes of its machine.
#pragma once

#include <chrono>
#include <cstdint>
#include <ctime>
#include <map>
#include <string>

#include "grpc/worker_control.pb.h"

namespace nes {

// Or the limit of its container or service, if that is less.
uint64_t MachineMemory();

class VitalsGauge {
 public:
  // The load and the rates are those since the last reading. `sent_bytes` are totals, by peer.
  proto::Vitals Read(const std::map<std::string, uint64_t>& sent_bytes);

 private:
  std::chrono::steady_clock::time_point last_time_ = std::chrono::steady_clock::now();
  std::clock_t last_cpu_ = std::clock();
  std::map<std::string, uint64_t> last_sent_bytes_;
};

}  // namespace nes
