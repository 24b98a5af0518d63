#include "nes-compiler/step.h"

#include <numeric>
#include <utility>

#include "nes-plan/analysis/column_references.h"

namespace nes {
namespace {

std::vector<size_t> Range(size_t first, size_t count) {
  std::vector<size_t> positions(count);
  std::iota(positions.begin(), positions.end(), first);
  return positions;
}

// `column` may differ from its origin in name and nullability, and in which 64-bit type it is.
Derivation Carry(const Column& column, const Schema& input, size_t origin) {
  return {
      .column = column,
      .reads = {origin},
      .emit = [origin, type = column.type](
                  KernelBuilder& builder,
                  const RowValues& row) { return builder.Convert(row[origin], type); },
      .copy_of = column.nullable == input[origin].nullable ? std::optional(origin) : std::nullopt,
  };
}

Derivation LiftState(const AggregateCall& call, size_t first_argument, size_t part) {
  const auto emit = [call, first_argument, part](KernelBuilder& builder, const RowValues& row) {
    const auto arguments = absl::MakeConstSpan(row).subspan(first_argument, call.arguments.size());
    const Value state = call.function->lift(builder, arguments)[part];
    if (!call.state[part].nullable) return builder.WithoutNull(state);
    return builder.WithNull(state, EmitAnyNull(builder, arguments));
  };
  return {.column = call.state[part],
          .reads = Range(first_argument, call.arguments.size()),
          .emit = emit};
}

Derivation LowerState(const AggregateCall& call, const Schema& states, size_t first) {
  if (call.function->lower == nullptr) return Carry(call.result, states, first);
  const auto emit = [call, first](KernelBuilder& builder, const RowValues& row) {
    const auto state = absl::MakeConstSpan(row).subspan(first, call.state.size());
    const Value result = call.function->lower(builder, {state.begin(), state.end()});
    return builder.WithNull(result, call.function->lowers_to_null
                                        ? EmitAnyNull(builder, {state[0], result})
                                        : builder.IsNull(state[0]));
  };
  return {.column = call.result, .reads = Range(first, call.state.size()), .emit = emit};
}

}  // namespace

Mapping MapProject(const plan::Project& project, const Schema& input) {
  Mapping mapping;
  for (size_t index = 0; index < project.schema.size(); ++index) {
    const Expression& expression = project.expressions[index];
    if (expression.kind() == Expression::Kind::kColumn) {
      mapping.columns.push_back(Carry(project.schema[index], input, expression.column()));
      continue;
    }
    const auto emit = [expression](KernelBuilder& builder, const RowValues& row) {
      return EmitExpression(builder, expression, row);
    };
    mapping.columns.push_back({.column = project.schema[index],
                               .reads = ColumnsOf(expression, input.size()),
                               .emit = emit});
  }
  return mapping;
}

Mapping MapLift(const Aggregate& aggregate, const Schema& input) {
  Schema states = aggregate.StateSchema();
  states[0].nullable = input[0].nullable;
  Mapping mapping;
  size_t position = 0;
  // The time and the keys.
  for (; position <= aggregate.keys.size(); ++position) {
    mapping.columns.push_back(Carry(states[position], input, position));
  }
  for (const AggregateCall& call : aggregate.calls) {
    for (size_t part = 0; part < call.state.size(); ++part) {
      mapping.columns.push_back(LiftState(call, position, part));
    }
    position += call.arguments.size();
  }
  for (const Column& cue : aggregate.Cues())
    mapping.columns.push_back(Carry(cue, input, position++));
  return mapping;
}

Mapping MapLower(const Aggregate& aggregate) {
  const Schema closed = aggregate.ClosedSchema();
  Mapping mapping;
  size_t position = 0;
  // The bounds and the keys.
  for (; position < 2 + aggregate.keys.size(); ++position) {
    mapping.columns.push_back(Carry(closed[position], closed, position));
  }
  for (const AggregateCall& call : aggregate.calls) {
    mapping.columns.push_back(LowerState(call, closed, position));
    position += call.state.size();
  }
  if (aggregate.counts_rows) mapping.columns.pop_back();
  return mapping;
}

}  // namespace nes
