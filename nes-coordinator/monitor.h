#pragma once

#include <map>
#include <mutex>
#include <string>

#include "grpc/worker_control.pb.h"
#include "nes-optimizer/cost/observations.h"

namespace nes {

// The last word of a connected worker on itself.
struct WorkerReadings {
  proto::Vitals vitals;
  std::map<std::string, proto::MeasuredLink> links;  // By peer.
};

// Keeps what has been measured in the cluster, for placement and for people. Safe for concurrent
// use.
class Monitor {
 public:
  // Figures that cannot be true are ignored.
  void Note(const std::string& worker, const proto::Vitals& vitals);
  void Note(const std::string& worker, const proto::MeasuredLink& link);
  void Note(const Observations& observed);

  void Forget(const std::string& worker);

  std::map<std::string, WorkerReadings> workers() const;
  Observation Recall(const Plan& plan) const;

 private:
  mutable std::mutex mutex_;
  std::map<std::string, WorkerReadings> workers_;
  Observations operators_;
};

}  // namespace nes
