// What CREATE statements have defined. A plain value: a script is bound against a copy, which
// replaces the original only if the whole script succeeds.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "nes-common/data/constant.h"
#include "nes-common/data/schema.h"
#include "nes-common/worker_traits.h"
#include "nes-plan/connector.h"
#include "nes-plan/engine.h"
#include "nes-plan/model.h"

namespace nes {

struct PhysicalSource {
  Connector connector;
  // Columns that have one constant value here, and that the data lacks. By position.
  std::map<size_t, Constant> tags;
  uint64_t id = 0;    // What SHOW and DROP call it. Never used twice in a catalog.
  uint32_t twin = 0;  // See plan::Source.
};

// The union of its physical sources.
struct LogicalSource {
  Name name;
  Schema schema;
  std::vector<PhysicalSource> physical_sources;
  uint64_t id = 0;  // One that replaces it has another.

  // For a named stream, which is a logical source too, the connector of its history. Otherwise
  // null.
  const Connector* FindHistory() const;
};

struct NamedSink {
  Name name;
  std::optional<Schema> schema;  // Without one, it takes the query's columns.
  Connector connector;
};

// Rows that lie in a database, a file or a worker's memory.
struct Table {
  Name name;
  std::optional<Schema> schema;  // Without one, each query asks for its columns.
  Connector source;
  std::optional<Connector> sink;  // Nothing if it cannot be written to.
  absl::Duration refresh;

  bool operator==(const Table&) const = default;
};

struct NamedModel {
  Name name;
  std::shared_ptr<const Model> model;
};

// What a script or a worker's own flags say about a worker. Empty parts are left open.
struct WorkerDescription {
  std::string tier;
  std::vector<std::string> downstream;
  std::string data_address;  // Only shown.
  WorkerTraits traits;

  bool operator==(const WorkerDescription&) const = default;
};

struct Catalog {
  std::vector<LogicalSource> sources;
  std::vector<NamedSink> sinks;
  std::vector<Table> tables;
  std::vector<NamedModel> models;
  std::vector<Engine> engines;
  std::map<std::string, WorkerDescription> workers;
  uint64_t last_logical_source_id = 0;
  uint64_t last_physical_source_id = 0;
};

// A definition that names `worker` as its host or downstream, such as "the sink `alarms`".
std::optional<std::string> FindUserOfWorker(const Catalog& catalog, const std::string& worker);

}  // namespace nes
