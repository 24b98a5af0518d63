#include "nes-plan/operators/lookup.h"

#include "nes-plan/analysis/column_references.h"
#include "nes-plan/operators/join.h"

namespace nes::plan {

Schema Lookup::Output(const Schema& input) const {
  Schema output = table.source.schema;
  for (Column& column : output) column.nullable = column.nullable || keeps_unmatched;
  output.push_back({.name = {"#match"}, .type = Type::kInt64});
  output.insert(output.end(), input.begin(), input.end());
  return output;
}

bool Lookup::Suits(const Schema& input) const {
  return !table.source.schema.empty() && table.refresh > absl::ZeroDuration() &&
         condition.type() == Type::kBoolean &&
         Reads(condition, Join::PairSchema(table.source.schema, input));
}

}  // namespace nes::plan
