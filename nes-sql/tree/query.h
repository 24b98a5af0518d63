// A query as it was written.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "absl/time/time.h"

#include "nes-plan/connector.h"
#include "nes-sql/tree/setting.h"

namespace nes::sql {

struct SelectItem {
  std::optional<Term> term;             // Empty for *.
  std::optional<Identifier> qualifier;  // Of a *.
  std::optional<Identifier> alias;
  std::string text;  // As written, to name an item without an alias.
  Location location;
};

// 10 SEC, or 10 ROWS.
struct Length {
  absl::Duration duration;
  std::optional<uint64_t> rows;
  Location location;
};

struct WindowClause {
  enum class Kind : uint8_t { kTumbling, kSliding, kSession, kThreshold };

  Kind kind = Kind::kTumbling;
  Location location;
  std::vector<Term> times;     // None for arrival time; a join may have two.
  std::optional<Length> size;  // Or a session's gap, or how long a threshold's run must last.
  std::optional<Length> advance;
  std::optional<Length> offset;
  std::optional<Identifier> zone;
  std::optional<Term> condition;
  std::optional<Term> until;
  bool emits_on_open = false;
};

struct Block;
struct JoinClause;
struct UnnestClause;
struct OperatorClause;

// In signals.h.
struct ResampleClause;
struct DbscanClause;
struct InferenceClause;
struct RecognizeClause;
struct PatternClause;

// ISTREAM(table), or /*+ EVENT [(AFTER cursor)] */ table
struct InsertsClause {
  static constexpr const char* kCursor = "cursor";  // The column that the second form adds.

  Identifier table;
  bool is_monitored = false;
  std::optional<int64_t> after;
};

struct Relation {
  // The name is that of a source, of a table, or from WITH. The connector is an inline source.
  std::variant<Identifier, ConnectorClause, InsertsClause, std::shared_ptr<const OperatorClause>,
               std::shared_ptr<const Block>, std::shared_ptr<const JoinClause>,
               std::shared_ptr<const UnnestClause>, std::shared_ptr<const ResampleClause>,
               std::shared_ptr<const DbscanClause>, std::shared_ptr<const InferenceClause>,
               std::shared_ptr<const RecognizeClause>, std::shared_ptr<const PatternClause>>
      content;
  std::optional<Identifier> alias;
};

struct JoinClause {
  Location location;
  Relation left;
  Relation right;
  std::array<bool, 2> keeps_unmatched{};
  bool is_as_of = false;
  Term condition;
  std::optional<WindowClause> window;
  std::optional<Length> within;
};

// rows, UNNEST(array) [WITH ORDINALITY] [AS alias[(columns)]]
struct UnnestClause {
  Location location;
  Relation rows;
  Term array;
  bool has_ordinality = false;
  std::optional<Identifier> alias;
  std::vector<Identifier> columns;  // The element's name, and perhaps the ordinal's.
};

// name(rows, argument, ..., option = value, ...)
struct OperatorClause {
  Identifier name;
  Relation rows;
  std::vector<Term> arguments;
  std::vector<Setting> settings;
};

struct Select {
  Location location;  // Of the keyword.
  bool is_distinct = false;
  std::vector<SelectItem> items;
  Relation from;
  std::optional<Term> where;
  std::vector<Term> group_by;
  std::optional<WindowClause> window;
  std::optional<Term> having;
};

struct OrderKey {
  Term term;
  bool descends = false;
  bool has_nulls_first = false;
};

// ORDER BY, LIMIT and OFFSET.
struct Ordering {
  std::vector<OrderKey> keys;
  std::optional<uint64_t> limit;
  uint64_t offset = 0;
  Location location;
};

// name AS (query), after WITH.
struct NamedBlock {
  Identifier name;
  std::shared_ptr<const Block> block;
};

// A query without its sink: one SELECT or the union of several, with what may surround them.
struct Block {
  using Branch = std::variant<Select, std::shared_ptr<const Block>>;

  Location location;  // Of its first word.
  std::vector<NamedBlock> with;
  std::vector<Branch> branches;
  Ordering ordering;
};

struct Query {
  Block block;
  // The last is for the query of a stream, and comes from the binder.
  std::variant<std::monostate, Identifier, ConnectorClause, Connector> into;
  std::vector<Setting> settings;
};

}  // namespace nes::sql
