#pragma once

#include <atomic>
#include <memory>
#include <vector>

#include "absl/status/statusor.h"

#include "nes-runtime/dataflow/outlet.h"
#include "nes-runtime/statistics.h"
#include "nes-worker/links/channel_outlet.h"

namespace nes {

// Where a query's results leave: its sink or the channel to its client, and its tap. They stay open
// from one generation to the next, and notice nothing of that. Must be owned by a shared_ptr.
class QueryOutput : public std::enable_shared_from_this<QueryOutput> {
 public:
  // For the outlets to use.
  Statistics statistics;
  Traffic to_client;
  std::atomic<bool> tap_is_on = false;

  // These return the outlets for one generation. The real ones are closed once none has them.
  std::vector<std::unique_ptr<Outlet>> Begin(std::vector<std::unique_ptr<Outlet>> outlets);
  absl::StatusOr<std::vector<std::unique_ptr<Outlet>>> Continue();

  uint64_t rows() const { return statistics.rows_out + to_client.rows; }

  // Whether the generation that ran last has ended only for now.
  bool is_suspended() const { return is_suspended_; }
  bool has_ended() const { return has_ended_; }

 private:
  struct Lasting;
  class Loan;

  std::vector<std::weak_ptr<Lasting>> outlets_;
  std::atomic<bool> is_suspended_ = false;
  std::atomic<bool> has_ended_ = false;
};

}  // namespace nes
