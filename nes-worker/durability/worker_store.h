#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <thread>

#include "absl/status/statusor.h"

#include "grpc/stored.pb.h"
#include "nes-common/ids.h"
#include "nes-runtime/journal/journal.h"

namespace nes {

// A worker's data directory: its journal, who it is, and what it has been asked to run. Only for
// the control thread, apart from the journal.
class WorkerStore {
 public:
  // Refuses the directory of another worker, and one that is in use.
  static absl::StatusOr<std::unique_ptr<WorkerStore>> Open(const std::string& path,
                                                           const std::string& worker);

  // From Start to Stop the journal is written. `on_failure` is called on its thread.
  void Start(std::function<void(absl::Status)> on_failure);

  // What has been committed is still written, and nothing after it.
  void Stop();

  Journal& journal() const { return *journal_; }

  const proto::StoredWorker& worker() const { return worker_; }
  void NoteWelcome(const proto::Command::Welcome& welcome);
  void NoteAddress(const proto::Peer& peer);

  // That of all entries of a query's fragments.
  static std::string PrefixOf(QueryId query);

  // Those that have started, and have not been forgotten.
  const std::map<QueryId, proto::StoredDeployment>& deployments() const { return deployments_; }

  // `beginning` has where its sources stand.
  void Begin(QueryId query, proto::Prepare prepare, Transaction beginning);

  // Stores what a restart must repeat of it. Does nothing for other commands and other queries.
  void NoteCommand(const proto::Command& command);

  // These REQUIRE that none of its fragments runs.
  void NoteFailure(QueryId query, proto::Report last);
  void Forget(QueryId query);

 private:
  WorkerStore() = default;

  absl::Status Load(const std::string& worker);
  void SaveWorker();
  void Save(QueryId query, Transaction transaction);

  std::unique_ptr<Disk> disk_;
  std::unique_ptr<Journal> journal_;
  proto::StoredWorker worker_;
  std::map<QueryId, proto::StoredDeployment> deployments_;
  std::jthread writer_;
};

}  // namespace nes
