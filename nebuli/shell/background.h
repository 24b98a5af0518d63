#pragma once

#include <future>
#include <list>
#include <string>
#include <thread>
#include <vector>

#include "absl/status/statusor.h"

#include "nebuli/client.h"

namespace nes {

// The queries with INTO that a shell has started, until it has reported their end. For one thread
// at a time.
class Background {
 public:
  // `client` must outlive this. Destroying it leaves the queries running.
  explicit Background(const Client& client) : client_(client) {}

  void Watch(const std::string& query);
  bool Has(const std::string& query) const;
  std::vector<std::string> Names() const;

  // Returns once the query has ended, so that the next TakeEnded has it. `client` can cancel this.
  absl::Status Await(const std::string& query, const Client& client);

  // For a query whose end has been reported otherwise.
  void Forget(const std::string& query);

  // Their last status, or why that cannot be had.
  std::vector<absl::StatusOr<proto::QueryStatus>> TakeEnded();

 private:
  struct Watched {
    std::string name;
    std::future<absl::StatusOr<proto::QueryStatus>> end;
    std::jthread waiter;  // Provides `end`. Destroying it cancels its call.
  };

  const Client& client_;
  std::list<Watched> watched_;
};

}  // namespace nes
