// A script's statements as they were written.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "nes-sql/tree/query.h"

namespace nes::sql {

enum class IfExists : uint8_t { kFailIfDifferent, kKeep, kReplace };

struct CreateLogicalSource {
  IfExists if_exists;
  Identifier name;
  Schema schema;
};

struct CreatePhysicalSource {
  Identifier logical_source;
  ConnectorClause connector;
};

struct CreateSink {
  IfExists if_exists;
  Identifier name;
  std::optional<Schema> schema;
  ConnectorClause connector;
};

struct CreateTable {
  IfExists if_exists;
  Identifier name;
  std::optional<Schema> schema;
  ConnectorClause connector;
};

struct CreateEngine {
  IfExists if_exists;
  Identifier name;
  ConnectorClause clause;
};

struct CreateModel {
  IfExists if_exists;
  Identifier name;
  Identifier path;
  Schema input;
  Schema output;
  std::vector<Setting> settings;
};

// Its own settings are among those of the query.
struct CreateStream {
  IfExists if_exists;
  Identifier name;
  Query query;
};

struct Insert {
  struct Row {
    std::vector<Term> values;
    Location location;
  };
  Identifier table;
  std::vector<Identifier> columns;  // Empty for all.
  std::vector<Row> rows;
};

struct CreateWorker {
  IfExists if_exists;
  Identifier name;
  std::vector<Setting> settings;
};

// What SHOW lists, or DROP removes.
enum class Subject : uint8_t {
  kQuery,
  kLogicalSource,
  kPhysicalSource,
  kSink,
  kTable,
  kStream,
  kEngine,
  kModel,
  kWorker,
  kFunction,
};

struct Show {
  // column = value
  struct Condition {
    Identifier column;
    std::string value;
  };

  enum class Format : uint8_t { kAny, kText, kJson };

  Subject subject;
  std::optional<Identifier> logical_source;  // PHYSICAL SOURCES FOR
  std::vector<Condition> conditions;
  Format format = Format::kAny;
  Location location;
};

struct Drop {
  Subject subject;
  bool if_exists = false;
  Identifier target;  // A name, or the digits of an id.
};

struct Explain {
  Query query;
};

struct Describe {
  ConnectorClause source;
};

using Statement = std::variant<CreateLogicalSource, CreatePhysicalSource, CreateSink, CreateTable,
                               CreateModel, CreateWorker, CreateStream, CreateEngine, Insert, Show,
                               Drop, Explain, Describe, Query>;

}  // namespace nes::sql
