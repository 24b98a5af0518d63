// A script as it was written: names are not yet looked up, nor types checked.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "absl/time/time.h"

#include "nes-common/data/constant.h"
#include "nes-common/data/schema.h"
#include "nes-common/name.h"
#include "nes-sql/location.h"

namespace nes::sql {

struct Identifier {
  Name name;
  Location location;
};

struct Term {
  enum class Kind : uint8_t {
    kName,
    kTypedLiteral,
    kBareLiteral,  // Such as 1.5 or 'x'. It adapts to what it is compared with.
    kFunction,     // Called by name. COUNT(*) has no arguments.
    kOperator,     // A function that has syntax of its own.
  };

  Kind kind = Kind::kName;
  Location location;
  Identifier identifier;  // The column's or the function's.
  std::optional<Identifier> qualifier;
  Constant value;
  Type target = Type::kNull;  // Of a conversion.
  std::vector<Term> arguments;
  size_t size = 1;  // In terms, counting this one.
  size_t depth = 1;
};

// `group.name = value`, or `value AS group.name`.
struct Setting {
  std::optional<Identifier> group;
  Identifier key;
  std::optional<std::string> value;  // Empty for NULL.
  Location value_location;
};

struct ConnectorClause {
  Identifier type;
  std::vector<Setting> settings;
};

struct SelectItem {
  std::optional<Term> term;  // Empty for *.
  std::optional<Identifier> alias;
  std::string text;  // As written, to name an item without an alias.
  Location location;
};

struct WindowClause {
  Term time;
  absl::Duration size;
  Location size_location;
};

struct Select;

// One SELECT, or the union of several.
using Selects = std::vector<Select>;

struct Relation {
  std::variant<Identifier, Selects> content;
  std::optional<Identifier> alias;
};

struct Select {
  Location location;  // Of the keyword.
  std::vector<SelectItem> items;
  Relation from;
  std::optional<Term> where;
  std::vector<Term> group_by;
  std::optional<WindowClause> window;
  std::optional<Term> having;
};

struct Query {
  Selects selects;
  std::variant<std::monostate, Identifier, ConnectorClause> into;
  std::vector<Setting> settings;
};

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

struct CreateWorker {
  IfExists if_exists;
  Identifier name;
  std::vector<Setting> settings;
};

using Statement =
    std::variant<CreateLogicalSource, CreatePhysicalSource, CreateSink, CreateWorker, Query>;

}  // namespace nes::sql
