#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "nes-runtime/connection.h"
#include "nes-runtime/quality/latency_histogram.h"
#include "nes-runtime/quality/recent.h"

namespace nes {

// What one query has done on one worker. Safe for concurrent use.
class Statistics {
 public:
  std::atomic<uint64_t> rows_in = 0;   // Records read from sources, good or bad.
  std::atomic<uint64_t> rows_out = 0;  // Rows handed to the sink or the client.
  std::atomic<uint64_t> bad_rows = 0;
  std::atomic<uint64_t> late_rows = 0;
  std::atomic<uint64_t> shed_rows = 0;         // Under load.
  std::atomic<uint64_t> malformed_values = 0;  // Read as NULL.

  // Keeps `message` as the warning about `subject`, in place of any earlier one. Subjects beyond
  // the first few are dropped.
  void Warn(const std::string& subject, const std::string& message);

  std::vector<std::string> warnings() const;

  // Why the sink takes no rows for now. Empty if it does.
  void SetSinkError(std::string error);
  std::string sink_error() const;

  void SetSinkConnection(Connection connection);
  Connection sink_connection() const;

  // Rows have just left for the sink or the client. They count only if their arrival is known.
  void NoteLatency(Instant arrival, uint64_t rows);
  LatencyHistogram latencies() const;  // See Recent.

 private:
  mutable std::mutex mutex_;
  std::map<std::string, std::string> warnings_;
  std::string sink_error_;
  Connection sink_connection_;
  Recent<LatencyHistogram> latencies_;
};

}  // namespace nes
