#include "nes-sql/binder/binder.h"

#include <algorithm>

#include "absl/strings/match.h"

#include "nes-common/ids.h"
#include "nes-plan/history.h"
#include "nes-sql/binder/drop.h"
#include "nes-sql/binder/lookup.h"
#include "nes-sql/binder/setting_binder.h"
#include "nes-sql/query/source_binder.h"
#include "nes-sql/signals/model_binder.h"
#include "nes-sql/streams/stream_binder.h"
#include "nes-sql/syntax/terms/literal_parser.h"
#include "nes-sql/tables/memory_tables.h"
#include "nes-sql/tables/table_binder.h"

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

// Tables share their names with the sources, and with the sinks.
template <typename Entry>
absl::Status CheckIsFree(const Identifier& name, std::vector<Entry>& entries,
                         absl::string_view kind) {
  if (FindExisting(entries, name) == nullptr) return absl::OkStatus();
  return ErrorAt(name.location, "There is a %s `%s` already. Choose another name.", kind,
                 name.name.spelling);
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

}  // namespace

Binder::Binder(Catalog catalog, Environment environment)
    : catalog_(std::move(catalog)),
      environment_(std::move(environment)),
      registered_workers_(environment_.workers),
      last_earlier_id_(catalog_.last_physical_source_id) {
  for (const auto& [name, description] : catalog_.workers) AddWorkerName(name);
}

void Binder::ForeseeWorkers(absl::Span<const Statement> statements) {
  for (const Statement& statement : statements) {
    const auto* create = std::get_if<CreateWorker>(&statement);
    if (create == nullptr) continue;
    foreseen_workers_.insert(create->name.name.spelling);
    AddWorkerName(create->name.name.spelling);
  }
}

absl::StatusOr<BoundQuery> Binder::Bind(const Query& query) const {
  return BindQuery(query, catalog_, environment_);
}

absl::StatusOr<InspectionRequest> Binder::Bind(const Describe& describe) const {
  return BindInlineSource(describe.source, environment_);
}

absl::StatusOr<Catalog> Binder::Finish() const {
  for (const LogicalSource& source : catalog_.sources) {
    const auto repeated = repeated_.find(source.name.Folded());
    if (repeated == repeated_.end()) continue;
    const size_t count_before = repeated->second;
    const size_t mentions = CountMentions(source);
    const bool is_unchanged =
        mentions == count_before && mentions == source.physical_sources.size();
    if (mentions == 0 || count_before == 0 || is_unchanged) continue;
    return InvalidInput(
        "The source `%s` exists already, with other physical sources. To replace them, write "
        "CREATE OR REPLACE LOGICAL SOURCE. To add to them, write CREATE LOGICAL SOURCE IF NOT "
        "EXISTS.",
        source.name.spelling);
  }
  return catalog_;
}

size_t Binder::CountMentions(const LogicalSource& source) const {
  return std::ranges::count_if(source.physical_sources, [&](const PhysicalSource& physical) {
    return mentioned_.contains(physical.id);
  });
}

absl::Status Binder::Define(const CreateWorker& create) {
  const std::string& name = create.name.name.spelling;
  NES_ASSIGN_OR_RETURN(const WorkerDescription description,
                       BindWorker(create, environment_.workers));
  WorkerDescription& entry = catalog_.workers.emplace(name, description).first->second;
  NES_ASSIGN_OR_RETURN(const bool replaces,
                       Replaces(create.if_exists, entry == description, create.name, "worker"));
  if (replaces) entry = description;
  if (const auto foreseen = foreseen_workers_.find(name); foreseen != foreseen_workers_.end()) {
    foreseen_workers_.erase(foreseen);
  }
  AddWorkerName(name);
  return absl::OkStatus();
}

absl::Status Binder::Define(const CreateLogicalSource& create) {
  NES_RETURN_IF_ERROR(CheckIsFree(create.name, catalog_.tables, "table"));
  const LogicalSource source{
      .name = create.name.name, .schema = create.schema, .id = ++catalog_.last_logical_source_id};
  LogicalSource* existing = FindExisting(catalog_.sources, create.name);
  if (existing == nullptr) {
    catalog_.sources.push_back(source);
    return absl::OkStatus();
  }
  NES_RETURN_IF_ERROR(RefuseStream(*existing, create.name.location));
  NES_ASSIGN_OR_RETURN(
      const bool replaces,
      Replaces(create.if_exists, existing->schema == source.schema, create.name, "source"));
  if (replaces) {
    *existing = source;
    repeated_.erase(source.name.Folded());
  } else if (create.if_exists == IfExists::kFailIfDifferent && CountMentions(*existing) == 0) {
    repeated_[source.name.Folded()] = existing->physical_sources.size();
  }
  return absl::OkStatus();
}

absl::Status Binder::Define(const CreatePhysicalSource& create) {
  NES_ASSIGN_OR_RETURN(const size_t logical,
                       LookUpEntry(create.logical_source, catalog_.sources, "source"));
  NES_RETURN_IF_ERROR(RefuseStream(catalog_.sources[logical], create.logical_source.location));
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
  for (const PhysicalSource& other : existing) {
    if (other.id > last_earlier_id_) break;
    const bool is_same = other.connector == source.connector && other.tags == source.tags;
    if (is_same && mentioned_.insert(other.id).second) return absl::OkStatus();
  }
  for (const PhysicalSource& other : existing) {
    if (other.connector == source.connector) source.twin = other.twin + 1;
  }
  source.id = ++catalog_.last_physical_source_id;
  mentioned_.insert(source.id);
  existing.push_back(std::move(source));
  return absl::OkStatus();
}

absl::Status Binder::Define(const CreateSink& create) {
  NES_RETURN_IF_ERROR(CheckIsFree(create.name, catalog_.tables, "table"));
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

absl::Status Binder::Define(const CreateTable& create) {
  NES_RETURN_IF_ERROR(CheckIsFree(create.name, catalog_.sources, "source"));
  NES_RETURN_IF_ERROR(CheckIsFree(create.name, catalog_.sinks, "sink"));
  NES_ASSIGN_OR_RETURN(Table table, BindTable(create, environment_));
  Table* existing = FindExisting(catalog_.tables, create.name);
  const bool repeats = existing != nullptr && Repeats(table, *existing);
  NES_RETURN_IF_ERROR(
      ProvideId(absl::StrCat(absl::Hex(MakeUniqueNumber(), absl::kZeroPad16)), table));
  if (existing == nullptr) {
    catalog_.tables.push_back(std::move(table));
    return absl::OkStatus();
  }
  NES_ASSIGN_OR_RETURN(const bool replaces,
                       Replaces(create.if_exists, repeats, create.name, "table"));
  if (replaces) NoteGone(std::exchange(*existing, std::move(table)));
  return absl::OkStatus();
}

absl::Status Binder::Define(const CreateModel& create) {
  NamedModel* existing = FindExisting(catalog_.models, create.name);
  if (existing != nullptr && create.if_exists == IfExists::kKeep) return absl::OkStatus();
  NamedModel named{.name = create.name.name};
  NES_ASSIGN_OR_RETURN(named.model, BindModel(create, environment_));
  if (existing == nullptr) {
    catalog_.models.push_back(std::move(named));
    return absl::OkStatus();
  }
  NES_ASSIGN_OR_RETURN(
      const bool replaces,
      Replaces(create.if_exists, existing->model->IsSameAs(*named.model), create.name, "model"));
  if (replaces) *existing = std::move(named);
  return absl::OkStatus();
}

absl::Status Binder::Define(const CreateEngine& create) {
  NES_ASSIGN_OR_RETURN(Engine engine,
                       BindEngine(create.name.name, create.clause, environment_.workers));
  Engine* existing = FindExisting(catalog_.engines, create.name);
  if (existing == nullptr) {
    catalog_.engines.push_back(std::move(engine));
    return absl::OkStatus();
  }
  const bool is_same = existing->type == engine.type && existing->options == engine.options;
  NES_ASSIGN_OR_RETURN(const bool replaces,
                       Replaces(create.if_exists, is_same, create.name, "engine"));
  if (replaces) *existing = std::move(engine);
  return absl::OkStatus();
}

absl::StatusOr<std::optional<Query>> Binder::Define(const CreateStream& create,
                                                    const std::string& default_host) {
  NES_RETURN_IF_ERROR(CheckIsFree(create.name, catalog_.tables, "table"));
  LogicalSource* existing = FindExisting(catalog_.sources, create.name);
  if (existing != nullptr && existing->FindHistory() == nullptr)
    return CheckIsFree(create.name, catalog_.sources, "source");
  if (existing != nullptr && create.if_exists == IfExists::kKeep) return std::nullopt;
  NES_ASSIGN_OR_RETURN(BoundStream stream,
                       BindStream(create, existing, default_host, catalog_, environment_));
  if (existing != nullptr) {
    const Connector& before = *existing->FindHistory();
    if (before == stream.source) return std::move(stream.query);
    NES_RETURN_IF_ERROR(
        Replaces(create.if_exists, /*is_same=*/false, create.name, "stream").status());
    if (before.options.GetText(kHistoryId) != stream.source.options.GetText(kHistoryId))
      emptied_.push_back(ErasureOf(*existing));
  } else {
    existing = &catalog_.sources.emplace_back(LogicalSource{.name = create.name.name});
  }
  existing->schema = std::move(stream.schema);
  existing->physical_sources = {
      {.connector = stream.source, .id = ++catalog_.last_physical_source_id}};
  existing->id = ++catalog_.last_logical_source_id;
  return std::move(stream.query);
}

absl::Status Binder::HostMemoryTables(const std::string& worker) {
  for (Table& table : catalog_.tables) NES_RETURN_IF_ERROR(ProvideHost(worker, table));
  return absl::OkStatus();
}

void Binder::NoteGone(const Table& table) {
  if (IsInMemory(table)) emptied_.push_back({.table = table.name.spelling, .sink = *table.sink});
}

absl::StatusOr<TableChange> Binder::Bind(const Insert& insert) const {
  return BindInsert(insert, catalog_, environment_);
}

absl::Status Binder::Remove(const Drop& drop) {
  if (drop.subject == Subject::kTable) {
    const absl::StatusOr<size_t> table = LookUpEntry(drop.target, catalog_.tables, "table");
    if (table.ok()) NoteGone(catalog_.tables[*table]);
  }
  if (drop.subject == Subject::kStream) {
    const LogicalSource* stream = FindDroppedStream(drop, catalog_);
    if (stream != nullptr) emptied_.push_back(ErasureOf(*stream));
  }
  NES_RETURN_IF_ERROR(DropDefinition(drop, registered_workers_, catalog_));
  // A script that removes physical sources knows of them, and may well define others.
  std::erase_if(repeated_, [&](const auto& repeated) {
    const LogicalSource* source = FindExisting(catalog_.sources, {.name = {repeated.first, true}});
    return source == nullptr || drop.subject == Subject::kPhysicalSource;
  });
  const std::string& name = drop.target.name.spelling;
  const bool is_gone = drop.subject == Subject::kWorker && !foreseen_workers_.contains(name) &&
                       std::ranges::count(registered_workers_, name) == 0;
  if (is_gone) std::erase(environment_.workers, name);
  return absl::OkStatus();
}

void Binder::AddWorkerName(const std::string& name) {
  if (std::ranges::count(environment_.workers, name) == 0) environment_.workers.push_back(name);
}

}  // namespace nes::sql
