#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "nes-runtime/history/history.h"

namespace nes {

// A worker's histories, by their streams' ids. Safe for concurrent use.
class Histories {
 public:
  // `journal` is null, or must outlive them.
  explicit Histories(Journal* journal) : journal_(journal) {}

  bool are_on_disk() const { return journal_ != nullptr; }

  // One that has never been written to is empty.
  absl::StatusOr<std::shared_ptr<History>> Provide(const std::string& id);

  // Also one that is damaged.
  void Erase(const std::string& id);

  // Applies the limits to all, whether or not a query uses them.
  void Sweep(absl::Time now);

 private:
  // Needs the lock.
  absl::StatusOr<std::shared_ptr<History>> ProvideAt(const std::string& prefix);

  Journal* const journal_;
  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<History>> histories_;  // By prefix.
  bool has_opened_all_ = false;
};

}  // namespace nes
