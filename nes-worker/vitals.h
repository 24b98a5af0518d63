// What the worker's process takes of its machine.
#pragma once

#include <chrono>
#include <cstdint>
#include <ctime>

#include "grpc/worker_control.pb.h"

namespace nes {

// Or the limit of its container or service, if that is less.
uint64_t MachineMemory();

class VitalsGauge {
 public:
  // The load is that since the last reading.
  proto::Vitals Read();

 private:
  std::chrono::steady_clock::time_point last_time_ = std::chrono::steady_clock::now();
  std::clock_t last_cpu_ = std::clock();
};

}  // namespace nes
