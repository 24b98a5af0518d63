#include "nes-coordinator/query/query_catalog.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"

#include "nes-common/status.h"
#include "nes-common/suggestion.h"
#include "nes-coordinator/storage/stored_plan.h"

namespace nes {
namespace {

constexpr ptrdiff_t kMostEnded = 1000;

// Null unless it writes a file.
const Options* OptionsOfFile(const Plan& last) {
  const auto* sink = last.As<plan::Sink>();
  const bool is_file = sink != nullptr && sink->connector.options.Has("file_path");
  return is_file ? &sink->connector.options : nullptr;
}

// The file cannot be checked while the old query has it, and that must not end for a plan that
// then fails.
absl::Status PlanTakeOver(const Plan& old, PlannedQuery& plan) {
  const Plan& next = plan.fragments.back();
  const Options* const before = OptionsOfFile(old);
  const Options* const after = OptionsOfFile(next);
  plan.takes_over_sink = before != nullptr && after != nullptr && old.worker() == next.worker() &&
                         before->GetText("file_path") == after->GetText("file_path");
  if (!plan.takes_over_sink || !after->Has("append") || !after->GetBoolean("append"))
    return absl::OkStatus();
  Options::Values as_before = before->values();
  as_before["append"] = after->GetText("append");
  if (as_before == after->values() && ListNames(old.schema()) == ListNames(next.schema()))
    return absl::OkStatus();
  return InvalidInput(
      "The new `%s` would append to '%s' with other columns or options. Choose another file. The "
      "old one runs on.",
      plan.name, after->GetText("file_path"));
}

}  // namespace

absl::Status QueryCatalog::Admit(PlannedQuery& plan) const {
  const auto namesake = FindListed(plan.name);
  if (namesake == listed_.end() || (*namesake)->has_ended() || (*namesake)->RunsAs(plan.definition))
    return absl::OkStatus();
  if (plan.replaces) return PlanTakeOver((*namesake)->plan()->fragments.back(), plan);
  return absl::AlreadyExistsError(absl::StrFormat(
      "Another query called `%s` is running. End it with `nebuli stop %s`, set replace = TRUE, or "
      "choose another name.",
      plan.name, plan.name));
}

absl::StatusOr<QueryCatalog::Queries> QueryCatalog::Add(std::vector<PlannedQuery> plans) {
  const std::scoped_lock lock(mutex_);
  for (PlannedQuery& plan : plans) NES_RETURN_IF_ERROR(Admit(plan));
  ForgetOldest();
  Queries added;
  for (PlannedQuery& plan : plans) {
    while (plan.name.empty()) {
      const std::string name = absl::StrCat("query_", ++last_unnamed_);
      const bool is_taken = FindListed(name) != listed_.end() ||
                            std::ranges::count(plans, name, &PlannedQuery::name) > 0;
      if (!is_taken) plan.name = name;
    }
    const auto namesake = FindListed(plan.name);
    const bool has_namesake = namesake != listed_.end();
    if (has_namesake && (*namesake)->RunsAs(plan.definition)) {
      added.push_back(*namesake);
      continue;
    }
    added.push_back(Create(QueryId{++last_id_}, std::move(plan)));
    if (has_namesake && !(*namesake)->has_ended()) continue;
    if (has_namesake) listed_.erase(namesake);
    listed_.push_back(added.back());
  }
  return added;
}

std::shared_ptr<Query> QueryCatalog::Displace(const std::shared_ptr<Query>& successor) {
  std::shared_ptr<Query> old = Get(successor->name()).value_or(nullptr);
  if (old == successor) return nullptr;
  if (old != nullptr) old->Stop();
  const std::scoped_lock lock(mutex_);
  std::erase(listed_, old);
  listed_.push_back(successor);
  return old;
}

std::shared_ptr<Query> QueryCatalog::AddUnlisted(PlannedQuery plan) {
  const std::scoped_lock lock(mutex_);
  return Create(QueryId{++last_id_}, std::move(plan));
}

absl::Status QueryCatalog::Restore(const SqliteFile::QueryRow& row, SqliteFile& database) {
  absl::StatusOr<PlannedQuery> plan = ReadPlan(row.name, row.record);
  NES_RETURN_IF_ERROR(WithContext(plan.status(), "The stored query `" + row.name + "`"));
  const std::scoped_lock lock(mutex_);
  listed_.emplace_back(Create(row.id, *std::move(plan)))->Restore(row.record, database);
  return absl::OkStatus();
}

std::shared_ptr<Query> QueryCatalog::Find(QueryId id) const {
  const std::scoped_lock lock(mutex_);
  const auto found = by_id_.find(id);
  return found == by_id_.end() ? nullptr : found->second.lock();
}

absl::StatusOr<std::shared_ptr<Query>> QueryCatalog::Get(const std::string& name) const {
  const std::scoped_lock lock(mutex_);
  if (const auto found = FindListed(name); found != listed_.end()) return *found;
  std::vector<std::string> names;
  names.reserve(listed_.size());
  for (const std::shared_ptr<Query>& query : listed_) names.push_back(query->name());
  return absl::NotFoundError(
      absl::StrCat("There is no query ", Excerpt(name), ".",
                   names.empty() ? " None has been submitted." : Suggest(name, names)));
}

QueryCatalog::Queries QueryCatalog::Listed() const {
  const std::scoped_lock lock(mutex_);
  return listed_;
}

std::vector<proto::QueryStatus> QueryCatalog::Statuses() const {
  std::vector<proto::QueryStatus> statuses;
  for (const std::shared_ptr<Query>& query : Listed()) statuses.push_back(query->Status());
  return statuses;
}

QueryCatalog::Queries QueryCatalog::All() const {
  const std::scoped_lock lock(mutex_);
  Queries queries;
  for (const auto& [id, weak] : by_id_) {
    if (std::shared_ptr<Query> query = weak.lock()) queries.push_back(std::move(query));
  }
  return queries;
}

QueryCatalog::Queries::const_iterator QueryCatalog::FindListed(const std::string& name) const {
  return std::ranges::find_if(listed_, [&](const auto& query) { return query->name() == name; });
}

std::shared_ptr<Query> QueryCatalog::Create(QueryId id, PlannedQuery plan) {
  std::erase_if(by_id_, [](const auto& entry) { return entry.second.expired(); });
  auto query = std::make_shared<Query>(id, std::move(plan), workers_, monitor_);
  by_id_[query->id()] = query;
  return query;
}

void QueryCatalog::ForgetOldest() {
  ptrdiff_t excess = std::ranges::count_if(listed_, &Query::has_ended) - kMostEnded;
  std::erase_if(listed_, [&](const auto& query) { return query->has_ended() && excess-- > 0; });
}

}  // namespace nes
