#include "nes-runtime/statistics.h"

#include <utility>

namespace nes {

void Statistics::Warn(const std::string& subject, const std::string& message) {
  constexpr size_t kMostWarnings = 10;
  const std::scoped_lock lock(mutex_);
  if (warnings_.size() < kMostWarnings || warnings_.contains(subject)) warnings_[subject] = message;
}

std::vector<std::string> Statistics::warnings() const {
  const std::scoped_lock lock(mutex_);
  std::vector<std::string> messages;
  messages.reserve(warnings_.size());
  for (const auto& [subject, message] : warnings_) messages.push_back(message);
  return messages;
}

void Statistics::SetSinkError(std::string error) {
  const std::scoped_lock lock(mutex_);
  sink_error_ = std::move(error);
}

std::string Statistics::sink_error() const {
  const std::scoped_lock lock(mutex_);
  return sink_error_;
}

void Statistics::SetSinkConnection(Connection connection) {
  const std::scoped_lock lock(mutex_);
  sink_connection_ = std::move(connection);
}

Connection Statistics::sink_connection() const {
  const std::scoped_lock lock(mutex_);
  return sink_connection_;
}

void Statistics::NoteLatency(Instant arrival, uint64_t rows) {
  if (arrival == kUnknownInstant || rows == 0) return;
  const Instant now = SteadyNow();
  const std::scoped_lock lock(mutex_);
  latencies_.At(now).Add(SecondsBetween(arrival, now), rows);
}

LatencyHistogram Statistics::latencies() const {
  const std::scoped_lock lock(mutex_);
  return latencies_.Total();
}

}  // namespace nes
