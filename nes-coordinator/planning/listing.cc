#include "nes-coordinator/planning/listing.h"

#include <algorithm>
#include <initializer_list>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

#include "nes-functions/aggregate_function.h"
#include "nes-functions/scalar_function.h"
#include "nes-plan/history.h"
#include "nes-plan/operators/apply.h"
#include "nes-rpc/security/tokens.h"
#include "nes-sql/binder/lookup.h"
#include "nes-sql/definition_text.h"
#include "nes-sql/script_file.h"

namespace nes {
namespace {

using Cell = proto::Listing::Cell;
using Listing = proto::Listing;

// Empty text is NULL.
Cell ToCell(const std::string& text) {
  Cell cell;
  if (!text.empty()) cell.set_text(text);
  return cell;
}

Cell ToCell(std::optional<uint64_t> number) {
  Cell cell;
  if (number) cell.set_number(*number);
  return cell;
}

Listing WithColumns(std::initializer_list<const char*> columns) {
  Listing listing;
  for (const char* column : columns) listing.add_columns(column);
  return listing;
}

template <typename... Values>
void AddRow(Listing& listing, const Values&... values) {
  NES_CHECK(sizeof...(values) == listing.columns_size());
  Listing::Row& row = *listing.add_rows();
  ((*row.add_cells() = ToCell(values)), ...);
}

Listing ListQueries(absl::Span<const proto::QueryStatus> queries) {
  Listing listing = WithColumns({"name", "state", "placement", "rows_in", "rows_out", "error"});
  for (const proto::QueryStatus& query : queries) {
    AddRow(listing, query.name(), query.state(), query.placement(), query.rows_in(),
           query.rows_out(), query.error());
  }
  return listing;
}

Listing ListLogicalSources(const Catalog& catalog) {
  Listing listing = WithColumns({"name", "physical_sources", "schema"});
  for (const LogicalSource& source : catalog.sources) {
    AddRow(listing, source.name.spelling, source.physical_sources.size(),
           sql::ToSql(source.schema));
  }
  return listing;
}

absl::StatusOr<Listing> ListPhysicalSources(const sql::Show& show, const Catalog& catalog) {
  absl::Span<const LogicalSource> sources = catalog.sources;
  if (show.logical_source) {
    NES_ASSIGN_OR_RETURN(const size_t index,
                         sql::LookUpEntry(*show.logical_source, catalog.sources, "source"));
    sources = sources.subspan(index, 1);
  }
  Listing listing = WithColumns({"id", "source", "type", "host", "options"});
  for (const LogicalSource& source : sources) {
    if (source.FindHistory() != nullptr) continue;
    for (const PhysicalSource& physical : source.physical_sources) {
      AddRow(listing, physical.id, source.name.spelling, physical.connector.type,
             physical.connector.host(), sql::OptionsToSql(physical, source.schema));
    }
  }
  return listing;
}

Listing ListSinks(const Catalog& catalog) {
  Listing listing = WithColumns({"name", "type", "host", "options", "schema"});
  for (const NamedSink& sink : catalog.sinks) {
    AddRow(listing, sink.name.spelling, sink.connector.type, sink.connector.host(),
           sql::OptionsToSql(sink), sql::ToSql(sink.schema.value_or(Schema())));
  }
  return listing;
}

Listing ListTables(const Catalog& catalog) {
  Listing listing = WithColumns({"name", "type", "host", "options", "schema"});
  for (const Table& table : catalog.tables) {
    AddRow(listing, table.name.spelling, table.source.type, table.source.host(),
           sql::OptionsToSql(table), sql::ToSql(table.schema.value_or(Schema())));
  }
  return listing;
}

Listing ListStreams(const Catalog& catalog) {
  Listing listing = WithColumns({"name", "host", kHistoryAge, kHistorySize, "schema"});
  for (const LogicalSource& source : catalog.sources) {
    const Connector* const history = source.FindHistory();
    if (history == nullptr) continue;
    const Options& options = history->options;
    AddRow(listing, source.name.spelling, history->host(),
           options.Has(kHistoryAge) ? options.GetText(kHistoryAge) : "",
           options.Has(kHistorySize) ? std::optional(options.GetCount(kHistorySize)) : std::nullopt,
           sql::ToSql(source.schema));
  }
  return listing;
}

Listing ListEngines(const Catalog& catalog) {
  Listing listing = WithColumns({"name", "type", "host", "options"});
  for (const Engine& engine : catalog.engines)
    AddRow(listing, engine.name.spelling, engine.type, engine.host(), sql::OptionsToSql(engine));
  return listing;
}

Listing ListModels(const Catalog& catalog) {
  Listing listing = WithColumns({"name", "path", "input", "output"});
  for (const auto& [name, model] : catalog.models) {
    AddRow(listing, name.spelling, model->path, sql::ToSql(model->declaration.parameters),
           sql::ToSql(model->declaration.results));
  }
  return listing;
}

Listing ListWorkers(const Catalog& catalog, const ClusterView& cluster) {
  Listing listing = WithColumns({"name", "tier", "downstream", "state", "data", "capacity"});
  const Topology topology = MergeTopology(catalog, cluster);
  for (const auto& [name, worker] : MergeWorkers(catalog, cluster)) {
    const Options traits = TraitsTowards(worker.traits);
    std::string state = cluster.connected.contains(name) ? "connected" : "absent";
    if (cluster.is_embedded()) state = "embedded";
    AddRow(listing, name, topology.at(name).tier, absl::StrJoin(worker.downstream, ", "), state,
           worker.data_address,
           traits.Has("capacity") ? std::optional(traits.GetCount("capacity")) : std::nullopt);
  }
  return listing;
}

Listing ListFunctions() {
  Listing listing = WithColumns({"name", "kind", "summary"});
  for (const ScalarFunction* function : Registry<ScalarFunction>::All()) {
    if (function->notation != Notation::kFunction) continue;
    AddRow(listing, function->name, std::string("scalar"), function->summary);
  }
  for (const AggregateFunction* function : Registry<AggregateFunction>::All()) {
    AddRow(listing, function->name, std::string("aggregate"), function->summary);
  }
  for (const OperatorDeclaration* function : Registry<OperatorDeclaration>::All()) {
    AddRow(listing, function->name, std::string("operator"), function->summary);
  }
  return listing;
}

absl::StatusOr<Listing> List(const sql::Show& show, const ShowScope& scope) {
  switch (show.subject) {
    case sql::Subject::kQuery:
      return ListQueries(scope.queries);
    case sql::Subject::kLogicalSource:
      return ListLogicalSources(scope.catalog);
    case sql::Subject::kPhysicalSource:
      return ListPhysicalSources(show, scope.catalog);
    case sql::Subject::kSink:
      return ListSinks(scope.catalog);
    case sql::Subject::kTable:
      return ListTables(scope.catalog);
    case sql::Subject::kStream:
      return ListStreams(scope.catalog);
    case sql::Subject::kEngine:
      return ListEngines(scope.catalog);
    case sql::Subject::kModel:
      return ListModels(scope.catalog);
    case sql::Subject::kWorker:
      return ListWorkers(scope.catalog, scope.cluster);
    case sql::Subject::kFunction:
      return ListFunctions();
  }
  NES_UNREACHABLE();
}

absl::Status Filter(const sql::Show::Condition& condition, sql::Subject subject, Listing& listing) {
  // A query's id is its name, or the number in that.
  const bool is_query_id = subject == sql::Subject::kQuery &&
                           absl::EqualsIgnoreCase(condition.column.name.spelling, "id");
  std::vector<Name> columns;
  for (const std::string& column : listing.columns()) columns.push_back({column});
  NES_ASSIGN_OR_RETURN(const size_t index,
                       is_query_id ? size_t{0} : sql::LookUp(condition.column, columns, "column"));
  const auto differs = [&](const Listing::Row& row) {
    const Cell& cell = row.cells(static_cast<int>(index));
    if (cell.has_number()) return absl::StrCat(cell.number()) != condition.value;
    if (is_query_id && cell.text() == "query_" + condition.value) return false;
    return !cell.has_text() || !absl::EqualsIgnoreCase(cell.text(), condition.value);
  };
  auto& rows = *listing.mutable_rows();
  rows.erase(std::remove_if(rows.begin(), rows.end(), differs), rows.end());
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<proto::Answer> AnswerShow(const sql::Show& show, const ShowScope& scope) {
  proto::Answer answer;
  NES_ASSIGN_OR_RETURN(*answer.mutable_listing(), List(show, scope));
  for (const sql::Show::Condition& condition : show.conditions) {
    NES_RETURN_IF_ERROR(Filter(condition, show.subject, *answer.mutable_listing()));
  }
  if (show.format == sql::Show::Format::kText) answer.set_format(proto::Answer::TEXT);
  if (show.format == sql::Show::Format::kJson) answer.set_format(proto::Answer::JSON);
  return answer;
}

absl::StatusOr<proto::Submission> AnswerShows(const proto::Script& script, const ShowScope& scope) {
  proto::Submission submission;
  for (const proto::Script::Part& part : script.parts()) {
    NES_ASSIGN_OR_RETURN(const sql::ScriptFile file,
                         sql::ScriptFile::Read({.origin = part.origin(),
                                                .text = part.sql(),
                                                .is_yaml = part.is_yaml(),
                                                .lines_before = part.lines_before()}));
    for (const sql::Statement& statement : file.statements()) {
      const auto* show = std::get_if<sql::Show>(&statement);
      if (show == nullptr) return RequireAdmin(Role::kReader);
      if (submission.answers_size() == kMostRequests)
        return InvalidInput("A script may have at most %d SHOW statements. Split it.",
                            kMostRequests);
      absl::StatusOr<proto::Answer> answer = AnswerShow(*show, scope);
      if (!answer.ok()) return file.Locate(answer.status());
      *submission.add_answers() = *std::move(answer);
    }
  }
  return submission;
}

}  // namespace nes
