#include "nes-coordinator/query/query_catalog.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"

#include "nes-common/suggestion.h"
#include "nes-coordinator/storage/stored_plan.h"

namespace nes {
namespace {

constexpr ptrdiff_t kMostEnded = 1000;

// Rows that go to a submitter cannot go to a second one.
bool IsRunningAs(const PlannedQuery& plan, const Query& query) {
  return !query.has_ended() && !query.returns_rows() && !query.is_stopping() &&
         query.plan()->definition == plan.definition;
}

}  // namespace

absl::StatusOr<QueryCatalog::Queries> QueryCatalog::Add(std::vector<PlannedQuery> plans) {
  const std::scoped_lock lock(mutex_);
  for (const PlannedQuery& plan : plans) {
    const auto namesake = FindListed(plan.name);
    if (namesake != listed_.end() && !(*namesake)->has_ended() && !IsRunningAs(plan, **namesake)) {
      return absl::AlreadyExistsError(
          absl::StrFormat("Another query called `%s` is running. End it with `nebuli stop %s`, or "
                          "choose another name.",
                          plan.name, plan.name));
    }
  }
  ForgetOldest();
  Queries added;
  for (PlannedQuery& plan : plans) {
    while (plan.name.empty()) {
      const std::string name = absl::StrCat("query_", ++last_unnamed_);
      const bool is_taken = FindListed(name) != listed_.end() ||
                            std::ranges::count(plans, name, &PlannedQuery::name) > 0;
      if (!is_taken) plan.name = name;
    }
    if (const auto namesake = FindListed(plan.name); namesake != listed_.end()) {
      if (IsRunningAs(plan, **namesake)) {
        added.push_back(*namesake);
        continue;
      }
      listed_.erase(namesake);
    }
    added.push_back(Create(QueryId{++last_id_}, std::move(plan)));
    listed_.push_back(added.back());
  }
  return added;
}

std::shared_ptr<Query> QueryCatalog::AddUnlisted(PlannedQuery plan) {
  const std::scoped_lock lock(mutex_);
  return Create(QueryId{++last_id_}, std::move(plan));
}

absl::Status QueryCatalog::Restore(const Database::QueryRow& row, Database& database) {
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
