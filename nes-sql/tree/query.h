// A query as it was written.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "absl/time/time.h"

#include "nes-sql/tree/setting.h"

namespace nes::sql {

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

}  // namespace nes::sql
