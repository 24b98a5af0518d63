#include "nes-coordinator/planning/recipe.h"

#include <algorithm>
#include <iterator>
#include <set>

#include "nes-common/status.h"

namespace nes {

class Recipe::Memory final : public Inspector {
 public:
  Memory(Answers& answers, Ask ask) : answers_(answers), ask_(ask) {}

  absl::StatusOr<Inspection> Inspect(const InspectionRequest& request) override {
    const auto known = std::ranges::find(answers_, request, &Answers::value_type::first);
    if (known != answers_.end()) return known->second;
    NES_ASSIGN_OR_RETURN(Inspection answer, ask_(request));
    return answers_.emplace_back(request, std::move(answer)).second;
  }

 private:
  Answers& answers_;
  Ask ask_;
};

absl::StatusOr<sql::BoundQuery> Recipe::BindTo(const Catalog& catalog, Ask ask) {
  Memory memory(answers_, ask);
  sql::Environment environment = environment_;
  environment.inspector = &memory;
  return sql::BindQuery(statement_, catalog, environment);
}

absl::StatusOr<sql::BoundQuery> Recipe::Bind(const Catalog& catalog, Ask ask) {
  NES_ASSIGN_OR_RETURN(sql::BoundQuery bound, BindTo(catalog, ask));
  std::set<uint64_t> read;
  std::set<std::string> hosts = {bound.plan.worker()};
  bound.plan.ForEach([&](const Plan& step) {
    if (const auto* source = step.As<plan::Source>()) read.insert(source->physical_id);
    hosts.insert(step.worker());
  });
  std::ranges::copy_if(
      catalog.sources, std::back_inserter(catalog_.sources), [&](const LogicalSource& source) {
        return !source.physical_sources.empty() && read.contains(source.physical_sources[0].id);
      });
  catalog_.tables = catalog.tables;
  catalog_.models = catalog.models;
  catalog_.engines = catalog.engines;
  const auto* sink = bound.plan.As<plan::Sink>();
  std::ranges::copy_if(catalog.sinks, std::back_inserter(catalog_.sinks), [&](const auto& named) {
    return sink != nullptr && named.connector == sink->connector;
  });
  std::erase_if(environment_.workers, [&](const auto& name) { return !hosts.contains(name); });
  return bound;
}

bool Recipe::Reads(uint64_t logical_id) const {
  return std::ranges::count(catalog_.sources, logical_id, &LogicalSource::id) > 0;
}

void Recipe::Add(const Addition& addition) {
  std::ranges::find(catalog_.sources, addition.logical_id, &LogicalSource::id)
      ->physical_sources.push_back(addition.source);
}

}  // namespace nes
