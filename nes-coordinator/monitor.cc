#include "nes-coordinator/monitor.h"

#include <algorithm>
#include <cmath>

namespace nes {
namespace {

// Beyond this all are forgotten. Those of running queries soon come back.
constexpr size_t kMostObservations = 100'000;

bool IsMeasure(double figure) { return std::isfinite(figure) && figure >= 0; }

}  // namespace

void Monitor::Note(const std::string& worker, const proto::Vitals& vitals) {
  const std::scoped_lock lock(mutex_);
  const auto is_measure = [](const proto::Vitals::Traffic& traffic) {
    return IsMeasure(traffic.bytes_per_second());
  };
  if (IsMeasure(vitals.cores()) && std::ranges::all_of(vitals.traffic(), is_measure))
    workers_[worker].vitals = vitals;
}

void Monitor::Note(const std::string& worker, const proto::MeasuredLink& link) {
  if (!IsMeasure(link.latency_seconds()) || !IsMeasure(link.bytes_per_second())) return;
  const std::scoped_lock lock(mutex_);
  workers_[worker].links[link.peer()] = link;
}

void Monitor::Note(const Observations& observed) {
  const std::scoped_lock lock(mutex_);
  if (operators_.size() > kMostObservations) operators_.clear();
  for (const auto& [subject, observation] : observed) operators_[subject] = observation;
}

void Monitor::Forget(const std::string& worker) {
  const std::scoped_lock lock(mutex_);
  workers_.erase(worker);
  for (auto& [other, readings] : workers_) readings.links.erase(worker);
}

std::map<std::string, WorkerReadings> Monitor::workers() const {
  const std::scoped_lock lock(mutex_);
  return workers_;
}

Observation Monitor::Recall(const Plan& plan) const {
  const std::string subject = SubjectOf(plan);
  const std::scoped_lock lock(mutex_);
  const auto found = operators_.find(subject);
  return found == operators_.end() ? Observation() : found->second;
}

}  // namespace nes
