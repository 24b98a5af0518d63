#include "nes-coordinator/storage/stored_catalog.h"

#include <utility>

#include "nes-common/status.h"
#include "nes-plan/proto/engine_proto.h"
#include "nes-plan/proto/expression_proto.h"
#include "nes-plan/proto/signal_proto.h"
#include "nes-plan/proto/source_proto.h"

namespace nes {
namespace {

using Stored = proto::StoredCatalog;

void Write(const Name& name, proto::Column& stored) {
  stored.set_name(name.spelling);
  stored.set_quoted(name.quoted);
}

void Write(const LogicalSource& source, Stored::LogicalSource& stored) {
  stored.set_id(source.id);
  Write(source.name, *stored.mutable_name());
  *stored.mutable_schema() = ToProto(source.schema);
  for (const PhysicalSource& physical : source.physical_sources) {
    Stored::PhysicalSource& added = *stored.add_physical_sources();
    added.set_id(physical.id);
    added.set_twin(physical.twin);
    *added.mutable_connector() = ToProto(physical.connector);
    for (const auto& [column, value] : physical.tags)
      (*added.mutable_tags())[column] = ToProto(Expression::Literal(value));
  }
}

absl::StatusOr<PhysicalSource> Read(const Stored::PhysicalSource& stored) {
  PhysicalSource source{.id = stored.id(), .twin = stored.twin()};
  NES_ASSIGN_OR_RETURN(source.connector, FromProto(Direction::kSource, stored.connector()));
  for (const auto& [column, literal] : stored.tags()) {
    NES_ASSIGN_OR_RETURN(const Expression value, FromProto(literal, Schema()));
    if (value.kind() != Expression::Kind::kLiteral)
      return absl::DataLossError("A tag has no value.");
    source.tags[column] = value.value();
  }
  return source;
}

absl::StatusOr<LogicalSource> Read(const Stored::LogicalSource& stored) {
  LogicalSource source{.name = {stored.name().name(), stored.name().quoted()}, .id = stored.id()};
  NES_ASSIGN_OR_RETURN(source.schema, FromProto(stored.schema()));
  for (const Stored::PhysicalSource& physical : stored.physical_sources()) {
    NES_ASSIGN_OR_RETURN(source.physical_sources.emplace_back(), Read(physical));
  }
  return source;
}

absl::StatusOr<NamedSink> Read(const Stored::Sink& stored) {
  NamedSink sink{.name = {stored.name().name(), stored.name().quoted()}};
  if (stored.has_schema()) {
    NES_ASSIGN_OR_RETURN(sink.schema, FromProto(stored.schema()));
  }
  NES_ASSIGN_OR_RETURN(sink.connector, FromProto(Direction::kSink, stored.connector()));
  return sink;
}

void Write(const Table& table, Stored::Table& stored) {
  Write(table.name, *stored.mutable_name());
  if (table.schema) *stored.mutable_schema() = ToProto(*table.schema);
  *stored.mutable_source() = ToProto(table.source);
  if (table.sink) *stored.mutable_sink() = ToProto(*table.sink);
  stored.set_refresh_microseconds(absl::ToInt64Microseconds(table.refresh));
}

absl::StatusOr<Table> Read(const Stored::Table& stored) {
  const int64_t refresh = stored.refresh_microseconds();
  Table table{
      .name = {stored.name().name(), stored.name().quoted()},
      .refresh = refresh == INT64_MAX ? absl::InfiniteDuration() : absl::Microseconds(refresh)};
  if (stored.has_schema()) {
    NES_ASSIGN_OR_RETURN(table.schema, FromProto(stored.schema()));
  }
  NES_ASSIGN_OR_RETURN(table.source, FromProto(Direction::kSource, stored.source()));
  if (stored.has_sink()) {
    NES_ASSIGN_OR_RETURN(table.sink, FromProto(Direction::kSink, stored.sink()));
  }
  return table;
}

}  // namespace

Stored ToProto(const Catalog& catalog) {
  Stored stored;
  stored.set_last_logical_source_id(catalog.last_logical_source_id);
  stored.set_last_physical_source_id(catalog.last_physical_source_id);
  for (const LogicalSource& source : catalog.sources) Write(source, *stored.add_sources());
  for (const NamedSink& sink : catalog.sinks) {
    Stored::Sink& added = *stored.add_sinks();
    Write(sink.name, *added.mutable_name());
    if (sink.schema) *added.mutable_schema() = ToProto(*sink.schema);
    *added.mutable_connector() = ToProto(sink.connector);
  }
  for (const Table& table : catalog.tables) Write(table, *stored.add_tables());
  for (const NamedModel& named : catalog.models) *stored.add_models() = ToProto(*named.model);
  for (const Engine& engine : catalog.engines) *stored.add_engines() = ToProto(engine);
  for (const auto& [name, worker] : catalog.workers) {
    Stored::Worker& added = *stored.add_workers();
    added.set_name(name);
    added.set_tier(worker.tier);
    added.mutable_downstream()->Add(worker.downstream.begin(), worker.downstream.end());
    added.set_data_address(worker.data_address);
    added.mutable_traits()->insert(worker.traits.begin(), worker.traits.end());
  }
  return stored;
}

absl::StatusOr<Catalog> FromProto(const Stored& stored) {
  Catalog catalog{.last_logical_source_id = stored.last_logical_source_id(),
                  .last_physical_source_id = stored.last_physical_source_id()};
  for (const Stored::LogicalSource& source : stored.sources()) {
    NES_ASSIGN_OR_RETURN(catalog.sources.emplace_back(), Read(source));
  }
  for (const Stored::Sink& sink : stored.sinks()) {
    NES_ASSIGN_OR_RETURN(catalog.sinks.emplace_back(), Read(sink));
  }
  for (const Stored::Table& table : stored.tables()) {
    NES_ASSIGN_OR_RETURN(catalog.tables.emplace_back(), Read(table));
  }
  for (const proto::Model& message : stored.models()) {
    NES_ASSIGN_OR_RETURN(const std::shared_ptr<const Model> model, FromProto(message));
    catalog.models.push_back({model->name, model});
  }
  for (const proto::Engine& engine : stored.engines()) {
    NES_ASSIGN_OR_RETURN(catalog.engines.emplace_back(), FromProto(engine));
  }
  for (const Stored::Worker& worker : stored.workers()) {
    catalog.workers[worker.name()] = {
        .tier = worker.tier(),
        .downstream = {worker.downstream().begin(), worker.downstream().end()},
        .data_address = worker.data_address(),
        .traits = {worker.traits().begin(), worker.traits().end()}};
  }
  return catalog;
}

}  // namespace nes
