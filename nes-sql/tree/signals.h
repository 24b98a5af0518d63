// The relations for signals, as they were written.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "nes-plan/operators/signals/resample.h"
#include "nes-sql/tree/query.h"

namespace nes::sql {

// RESAMPLE(rows, time, EVERY step [, BY (keys)] [, FILL kind] [, MAX GAP length])
struct ResampleClause {
  Location location;
  Relation rows;
  Term time;
  std::optional<Length> step;
  std::vector<Term> keys;
  std::optional<plan::Resample::Fill> fill;
  std::optional<Length> longest_gap;
};

// DBSCAN(rows, latitude, longitude, DISTANCE metres, MIN POINTS n [, BY (keys)], WINDOW window)
struct DbscanClause {
  Location location;
  Relation rows;
  Term latitude;
  Term longitude;
  std::optional<double> metres;
  std::optional<uint64_t> least_points;
  std::vector<Term> keys;
  std::optional<WindowClause> window;
};

// MODEL_INFERENCE(model, rows)
struct InferenceClause {
  Identifier model;
  Relation rows;
};

// A pattern in either notation, or a part of one.
struct PatternNode {
  enum class Kind : uint8_t { kVariable, kSequence, kEither, kAll, kAbsence, kRepetition };

  Kind kind = Kind::kVariable;
  Location location;
  Identifier variable;
  std::vector<PatternNode> parts;  // An absence and a repetition have one.

  uint64_t least = 1;
  std::optional<uint64_t> most;
  bool is_reluctant = false;
};

// What both notations have.
struct PatternCore {
  Location location;
  PatternNode pattern;
  std::string text;  // Of the pattern.
  std::vector<Term> keys;
  std::optional<Term> time;  // Without one, rows go by their arrival.
  std::optional<Length> within;
  std::vector<SelectItem> measures;
};

// rows MATCH_RECOGNIZE(...)
struct RecognizeClause : PatternCore {
  enum class Skip : uint8_t { kPastLastRow, kToNextRow, kToFirst, kToLast };

  struct Definition {
    Identifier variable;
    Term condition;
  };

  Relation rows;
  Skip skip = Skip::kPastLastRow;
  Identifier skip_variable;
  std::vector<Definition> definitions;
};

// PATTERN name := pattern FROM rows AS variable, ... SELECT ...
struct PatternClause : PatternCore {
  struct Step {
    Identifier variable;
    Relation rows;
    std::string text;  // Of the relation. Steps with the same read the same rows.
  };

  Identifier name;
  std::vector<Step> steps;
  std::optional<Term> where;
};

}  // namespace nes::sql
