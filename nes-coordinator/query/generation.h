#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"

#include "grpc/client.pb.h"
#include "grpc/worker_control.pb.h"
#include "nes-common/ids.h"
#include "nes-coordinator/planning/planned_query.h"
#include "nes-coordinator/query/operator_tree.h"
#include "nes-coordinator/sharing/stage_uses.h"
#include "nes-coordinator/worker_registry.h"

namespace nes {

// One placement of a query, and what its workers have said of it. Not safe for concurrent use.
class Generation {
 public:
  // What one worker does for it.
  struct Part {
    bool is_prepared = false;
    bool has_ended = false;
    proto::Report report;
    std::string generated_code;
  };

  // `workers` must outlive it.
  Generation(QueryId query, uint32_t number, PlannedQuery plan, WorkerRegistry& workers);

  uint32_t number() const { return number_; }
  const std::shared_ptr<const PlannedQuery>& plan() const { return plan_; }
  const std::map<std::string, Part>& parts() const { return parts_; }

  // Set them before it is prepared.
  StageUses& stages() { return stages_; }

  // The worker of each source and state.
  const std::map<std::string, std::string>& labels() const { return labels_; }

  // Null if the worker has no part, or has ended it.
  Part* FindUnended(const std::string& worker);
  std::optional<std::string> FindUnprepared() const;
  bool HaveAllEnded() const;

  // `earlier` has the labels of the generations before. `prepare` has what is alike for all
  // workers. False if the worker is not connected.
  bool Prepare(const std::string& worker, const Registrations& connected,
               const std::set<std::string>& earlier, proto::Prepare prepare);
  void Start();
  void StartOn(const std::string& worker);

  // The addresses of the workers that it dials.
  std::vector<proto::Peer> PeersOf(const std::string& worker, const Registrations& known) const;
  bool Send(const std::string& worker, proto::Command command);

  // To the workers that have not ended.
  void Broadcast(const proto::Command& command);

  // These go by the latest reports.
  using Visit = absl::FunctionRef<void(const Plan&, const proto::Report::Operator&)>;
  void ForEachReported(Visit visit) const;
  std::set<std::string> EndedSources() const;
  bool is_suspended() const;
  bool has_delivered() const;
  std::optional<OperatorTree> AssembleTree() const;

  // The cores that it has kept busy there, if it has a live source anywhere; else 0.
  double LiveLoadOn(const std::string& worker) const;

  // Adds its counts, links and warnings to those of earlier generations.
  void AddTo(proto::QueryStatus& status) const;

 private:
  QueryId query_;
  uint32_t number_;
  std::shared_ptr<const PlannedQuery> plan_;
  WorkerRegistry& workers_;
  std::map<std::string, Part> parts_;
  std::map<std::string, std::string> labels_;
  StageUses stages_;
};

absl::Status NotReadyInTime(const std::string& worker);

// The same error, with its place.
absl::Status OnWorker(const std::string& worker, const absl::Status& error);

}  // namespace nes
