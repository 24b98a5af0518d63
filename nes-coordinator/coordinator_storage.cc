// The methods of Coordinator that use its data directory, and those of its workers.
#include <algorithm>
#include <set>
#include <utility>

#include "absl/strings/str_cat.h"

#include "nes-common/suggestion.h"
#include "nes-coordinator/coordinator.h"
#include "nes-coordinator/storage/stored_catalog.h"

namespace nes {
namespace {

// Its files may have been renamed.
bool IsSameScript(const proto::Script& one, const proto::Script& other) {
  return one.placement() == other.placement() &&
         std::ranges::equal(one.parts(), other.parts(), {}, &proto::Script::Part::sql,
                            &proto::Script::Part::sql);
}

}  // namespace

absl::Status Coordinator::Restore() {
  if (settings_.database == nullptr) return absl::OkStatus();
  NES_ASSIGN_OR_RETURN(SqliteFile::Contents contents, settings_.database->Load());
  const bool is_used = !contents.queries.empty() || contents.catalog.ByteSizeLong() > 0;
  if (is_used && contents.run.has_value() != static_cast<bool>(settings_.launch_worker)) {
    return InvalidInput("The data directory belongs to %s. Choose another.",
                        contents.run ? "a `nebuli run`" : "a coordinator");
  }
  absl::StatusOr<Catalog> catalog = FromProto(contents.catalog);
  NES_RETURN_IF_ERROR(WithContext(catalog.status(), "The stored definitions"));
  catalog_ = *std::move(catalog);
  for (const SqliteFile::QueryRow& row : contents.queries)
    NES_RETURN_IF_ERROR(queries_.Restore(row, *settings_.database));
  interrupted_run_ = std::move(contents.run);
  return absl::OkStatus();
}

absl::StatusOr<proto::Submission> Coordinator::ResumeRun(const proto::Script& script) {
  const SqliteFile::Run run = interrupted_run_.value_or(SqliteFile::Run());
  if (!IsSameScript(script, run.script)) {
    return InvalidInput(
        "The data directory holds an interrupted run of another script, or with another "
        "--placement. Run that again to finish it, or empty the folder to give it up.");
  }
  std::set<std::string> needed;
  for (const std::shared_ptr<Query>& query : queries_.Listed()) {
    if (query->has_ended()) continue;
    for (const std::string& worker : query->plan()->Workers()) needed.insert(worker);
  }
  const std::scoped_lock lock(submission_mutex_);
  NES_RETURN_IF_ERROR(Launch(needed));
  proto::Submission submission = run.submission;
  for (proto::Submission::Query& query : *submission.mutable_queries()) query.set_was_running(true);
  return submission;
}

absl::Status Coordinator::Store(const proto::Script& script, const Catalog& catalog,
                                const QueryCatalog::Queries& queries,
                                const proto::Submission& submission) const {
  if (settings_.database == nullptr) return absl::OkStatus();
  SqliteFile::Contents contents{.catalog = ToProto(catalog)};
  if (settings_.launch_worker) {
    if (std::ranges::none_of(queries, &Query::is_durable)) return absl::OkStatus();
    contents.run = {script, submission};
  }
  for (const std::shared_ptr<Query>& query : queries)
    contents.queries.push_back({query->id(), query->name(), query->Record()});
  NES_RETURN_IF_ERROR(settings_.database->Add(contents));
  for (const std::shared_ptr<Query>& query : queries) query->KeepIn(*settings_.database);
  return absl::OkStatus();
}

void Coordinator::Reconcile(const proto::Registration& registration) {
  for (const uint64_t id : registration.durable_queries()) {
    const std::shared_ptr<Query> query = queries_.Find(QueryId{id});
    if (query != nullptr && !query->has_ended()) continue;
    proto::Command command;
    command.set_query(id);
    command.mutable_abort();
    workers_.Send(registration.name(), std::move(command));
  }
  for (const std::shared_ptr<Query>& query : queries_.Listed())
    query->OnWorkerArrival(registration);
  proto::Command command;
  command.mutable_reconciled();
  workers_.Send(registration.name(), std::move(command));
}

absl::StatusOr<proto::Retirement> Coordinator::Retire(const proto::RetireRequest& request) {
  const std::string& worker = request.worker();
  if (workers_.connected().contains(worker)) {
    return absl::FailedPreconditionError(absl::StrFormat(
        "Worker `%1$s` is connected. `nebuli drain %1$s` takes it out with nothing lost.", worker));
  }
  proto::Retirement retirement;
  for (const std::shared_ptr<Query>& query : queries_.Listed()) {
    std::string losses = query->Retire(worker, request.dry_run());
    if (!losses.empty()) retirement.add_losses(std::move(losses));
  }
  if (!retirement.losses().empty()) return retirement;
  absl::Status known = CheckWorkerName(worker, View());
  std::vector<std::string> absent;
  for (const auto& [name, registration] : ListAbsentWorkers()) absent.push_back(name);
  if (known.ok()) return retirement;
  if (absent.empty()) return known;
  return absl::NotFoundError(
      absl::StrCat("No query waits for a worker ", Excerpt(worker), ".", Suggest(worker, absent)));
}

Registrations Coordinator::ListAbsentWorkers() const {
  Registrations absent;
  for (const std::shared_ptr<Query>& query : queries_.Listed())
    absent.merge(query->ListAbsentWorkers());
  return absent;
}

}  // namespace nes
