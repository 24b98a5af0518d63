#pragma once

#include <condition_variable>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"

#include "nes-coordinator/worker_registry.h"
#include "nes-plan/inspector.h"
#include "nes-sql/tables/insert_binder.h"

namespace nes {

// Puts the planner's questions and changes of tables to workers, and waits for their answers. Safe
// for concurrent use.
class InspectionDesk {
 public:
  // `workers` must outlive the desk.
  explicit InspectionDesk(WorkerRegistry& workers) : workers_(workers) {}

  absl::StatusOr<Inspection> Ask(const std::string& worker, const InspectionRequest& request);

  absl::Status Change(const std::string& worker, const sql::TableChange& change);

  void OnAnswer(const std::string& worker, const proto::Inspected& answer);
  void OnWorkerLost(const std::string& worker);

  // Ends all waiting, for good.
  void Close();

 private:
  struct Question {
    std::string worker;
    std::optional<absl::StatusOr<proto::Inspection>> answer;
  };

  // `write` makes the command, which has that number.
  absl::StatusOr<proto::Inspection> Put(const std::string& worker,
                                        absl::FunctionRef<proto::Command(uint64_t)> write);

  WorkerRegistry& workers_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::map<uint64_t, Question> questions_;
  uint64_t last_number_ = 0;
  bool is_closed_ = false;
};

}  // namespace nes
