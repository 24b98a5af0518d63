#include "nes-sql/binder/binder.h"

#include <algorithm>

#include "absl/strings/match.h"

#include "nes-common/overloaded.h"
#include "nes-common/tier.h"
#include "nes-sql/binder/lookup.h"
#include "nes-sql/binder/setting_binder.h"
#include "nes-sql/syntax/literal_parser.h"

namespace nes::sql {
namespace {

// Whether a definition whose name is taken replaces the old one.
absl::StatusOr<bool> Replaces(IfExists if_exists, bool is_same, const Identifier& name,
                              absl::string_view kind) {
  if (if_exists == IfExists::kFailIfDifferent && !is_same) {
    return ErrorAt(name.location,
                   "The %s `%s` exists already, and differs. Choose another name, or write CREATE "
                   "OR REPLACE.",
                   kind, name.name.spelling);
  }
  return if_exists == IfExists::kReplace;
}

template <typename Entry>
Entry* FindExisting(std::vector<Entry>& entries, const Identifier& name) {
  const auto found = std::ranges::find(entries, name.name.Folded(),
                                       [](const Entry& entry) { return entry.name.Folded(); });
  return found == entries.end() ? nullptr : &*found;
}

bool IsTag(const Setting& setting) {
  return setting.group && absl::EqualsIgnoreCase(setting.group->name.spelling, "tags");
}

absl::Status AddTag(const Setting& tag, const Schema& schema, PhysicalSource& source) {
  NES_ASSIGN_OR_RETURN(const size_t index, LookUpEntry(tag.key, schema, "column"));
  const Column& column = schema[index];
  Constant value = Constant::Null(column.type);
  if (tag.value) {
    NES_ASSIGN_OR_RETURN(value, At(tag.value_location, ReadConstant(column.type, *tag.value)));
  } else if (!column.nullable) {
    return ErrorAt(tag.value_location, "`%s` is NOT NULL. Give a value.", column.name.spelling);
  }
  if (!source.tags.emplace(index, std::move(value)).second) {
    return ErrorAt(tag.key.location, "This tag is set twice. Remove one.");
  }
  if (source.tags.size() == schema.size()) {
    return ErrorAt(tag.key.location, "Every column is a tag. Leave one to be read from the data.");
  }
  return absl::OkStatus();
}

bool IsDownstream(const Setting& setting) { return Sets(setting, WorkerOptions()[1]); }

absl::StatusOr<WorkerDescription> Describe(const CreateWorker& create) {
  WorkerDescription description;
  std::vector<Setting> single;
  for (const Setting& setting : create.settings) {
    if (!IsDownstream(setting)) {
      single.push_back(setting);
      continue;
    }
    NES_ASSIGN_OR_RETURN(auto values, BindSettings({setting}, WorkerOptions(), {"WORKER"}));
    description.downstream.push_back(values["downstream"]);
  }
  NES_ASSIGN_OR_RETURN(auto values, BindSettings(single, WorkerOptions(), {"WORKER"}));
  description.tier = values["tier"];
  return description;
}

}  // namespace

std::vector<OptionDeclaration> WorkerOptions() {
  return {
      {.name = "tier",
       .kind = OptionKind::kChoice,
       .choices = TierNames(),
       .summary = "Its level. Default: fog if it has a downstream worker, else cloud."},
      {.name = "downstream", .summary = "A worker that it can send to. May be repeated."},
  };
}

Binder::Binder(Catalog catalog, Environment environment)
    : catalog_(std::move(catalog)), environment_(std::move(environment)) {
  for (const auto& [name, description] : catalog_.workers) AddWorkerName(name);
}

absl::StatusOr<std::vector<BoundQuery>> Binder::Bind(absl::Span<const Statement> statements) {
  NES_RETURN_IF_ERROR(DefineWorkers(statements));
  std::vector<BoundQuery> queries;
  const Overloaded bind{
      [](const CreateWorker&) { return absl::OkStatus(); },
      [&](const Query& query) {
        NES_ASSIGN_OR_RETURN(BoundQuery bound, BindQuery(query, catalog_, environment_));
        queries.push_back(std::move(bound));
        return absl::OkStatus();
      },
      [&](const auto& create) { return Define(create); },
  };
  for (const Statement& statement : statements) NES_RETURN_IF_ERROR(std::visit(bind, statement));
  return queries;
}

absl::StatusOr<Catalog> Binder::Finish() const {
  for (const auto& [position, count_before] : repeated_) {
    const LogicalSource& source = catalog_.sources[position];
    const size_t mentions = CountMentions(position);
    const bool is_unchanged =
        mentions == count_before && mentions == source.physical_sources.size();
    if (mentions == 0 || count_before == 0 || is_unchanged) continue;
    return InvalidInput(
        "The source `%s` exists already, with other physical sources. To replace them, write "
        "CREATE "
        "OR REPLACE LOGICAL SOURCE. To add to them, write CREATE LOGICAL SOURCE IF NOT EXISTS.",
        source.name.spelling);
  }
  return catalog_;
}

size_t Binder::CountMentions(size_t logical_source) const {
  return std::ranges::count(mentioned_, logical_source, &std::pair<size_t, size_t>::first);
}

// Workers come first, so that a script may name one before it declares it.
absl::Status Binder::DefineWorkers(absl::Span<const Statement> statements) {
  std::vector<Setting> links;
  for (const Statement& statement : statements) {
    if (const auto* create = std::get_if<CreateWorker>(&statement)) {
      NES_RETURN_IF_ERROR(Define(*create));
      std::ranges::copy_if(create->settings, std::back_inserter(links), IsDownstream);
    }
  }
  for (const Setting& link : links) {
    NES_RETURN_IF_ERROR(
        CheckWorkerIsKnown(link.value.value_or(""), link.value_location, environment_.workers));
  }
  return absl::OkStatus();
}

absl::Status Binder::Define(const CreateWorker& create) {
  const std::string& name = create.name.name.spelling;
  NES_RETURN_IF_ERROR(At(create.name.location, CheckPlainName(name, "worker")));
  NES_ASSIGN_OR_RETURN(const WorkerDescription description, Describe(create));
  WorkerDescription& entry = catalog_.workers.emplace(name, description).first->second;
  NES_ASSIGN_OR_RETURN(const bool replaces,
                       Replaces(create.if_exists, entry == description, create.name, "worker"));
  if (replaces) entry = description;
  AddWorkerName(name);
  return absl::OkStatus();
}

absl::Status Binder::Define(const CreateLogicalSource& create) {
  const LogicalSource source{.name = create.name.name, .schema = create.schema};
  LogicalSource* existing = FindExisting(catalog_.sources, create.name);
  if (existing == nullptr) {
    catalog_.sources.push_back(source);
    return absl::OkStatus();
  }
  NES_ASSIGN_OR_RETURN(
      const bool replaces,
      Replaces(create.if_exists, existing->schema == source.schema, create.name, "source"));
  const size_t position = existing - catalog_.sources.data();
  if (replaces) {
    *existing = source;
    repeated_.erase(position);
  } else if (create.if_exists == IfExists::kFailIfDifferent && CountMentions(position) == 0) {
    repeated_[position] = existing->physical_sources.size();
  }
  return absl::OkStatus();
}

absl::Status Binder::Define(const CreatePhysicalSource& create) {
  NES_ASSIGN_OR_RETURN(const size_t logical,
                       LookUpEntry(create.logical_source, catalog_.sources, "source"));
  PhysicalSource source;
  ConnectorClause clause{.type = create.connector.type};
  for (const Setting& setting : create.connector.settings) {
    if (IsTag(setting)) {
      NES_RETURN_IF_ERROR(AddTag(setting, catalog_.sources[logical].schema, source));
    } else {
      clause.settings.push_back(setting);
    }
  }
  NES_ASSIGN_OR_RETURN(source.connector,
                       BindConnector(Direction::kSource, clause, environment_.workers));
  std::vector<PhysicalSource>& existing = catalog_.sources[logical].physical_sources;
  for (size_t index = 0; index < existing.size(); ++index) {
    if (existing[index] == source && mentioned_.emplace(logical, index).second) {
      return absl::OkStatus();
    }
  }
  mentioned_.emplace(logical, existing.size());
  existing.push_back(std::move(source));
  return absl::OkStatus();
}

absl::Status Binder::Define(const CreateSink& create) {
  NamedSink sink{.name = create.name.name, .schema = create.schema};
  NES_ASSIGN_OR_RETURN(sink.connector,
                       BindConnector(Direction::kSink, create.connector, environment_.workers));
  NamedSink* existing = FindExisting(catalog_.sinks, create.name);
  if (existing == nullptr) {
    catalog_.sinks.push_back(std::move(sink));
    return absl::OkStatus();
  }
  const bool is_same = existing->schema == sink.schema && existing->connector == sink.connector;
  NES_ASSIGN_OR_RETURN(const bool replaces,
                       Replaces(create.if_exists, is_same, create.name, "sink"));
  if (replaces) *existing = std::move(sink);
  return absl::OkStatus();
}

void Binder::AddWorkerName(const std::string& name) {
  if (std::ranges::count(environment_.workers, name) == 0) environment_.workers.push_back(name);
}

}  // namespace nes::sql
