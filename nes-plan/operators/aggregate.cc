#include "nes-plan/operators/aggregate.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"

#include "nes-common/overloaded.h"
#include "nes-common/time/overlap.h"
#include "nes-plan/operators/signals/keyed_order.h"

namespace nes {
namespace {

void Append(absl::Span<const Column> columns, Schema& schema) {
  schema.insert(schema.end(), columns.begin(), columns.end());
}

Schema BoundsOf(const Aggregate& aggregate) {
  const auto* thresholds = aggregate.runs ? std::get_if<Thresholds>(&*aggregate.runs) : nullptr;
  return {{.name = {"start"}, .type = aggregate.window.time_type},
          {.name = {"end"},
           .type = aggregate.window.time_type,
           .nullable = thresholds != nullptr && thresholds->emits_on_open}};
}

bool AreValid(const Runs& runs) {
  return std::visit(
      Overloaded{
          [](const Sessions& sessions) { return sessions.gap > 0 && plan::IsLength(sessions.gap); },
          [](const RowWindows& windows) {
            return windows.size > 0 && windows.advance > 0 &&
                   WindowsPerRow(windows.size, windows.advance) <= kMostWindowsPerRow;
          },
          [](const Thresholds& thresholds) { return plan::IsLength(thresholds.least_duration); },
      },
      runs);
}

}  // namespace

absl::StatusOr<AggregateCall> AggregateCall::Make(absl::string_view function, Schema arguments,
                                                  Name result) {
  AggregateCall call{.arguments = std::move(arguments)};
  NES_ASSIGN_OR_RETURN(call.function, Registry<AggregateFunction>::Get(function, "aggregate"));
  NES_ASSIGN_OR_RETURN(const AggregateSignature signature,
                       Resolve(*call.function, TypesOf(call.arguments)));
  const bool nullable =
      call.function->skips_nulls && std::ranges::any_of(call.arguments, &Column::nullable);
  for (const Type type : signature.state) {
    const Name name{.spelling = absl::StrCat(result.spelling, "#", call.state.size())};
    call.state.push_back({.name = name, .type = type, .nullable = nullable});
  }
  call.result = {.name = std::move(result),
                 .type = signature.result,
                 .nullable = nullable || call.function->lowers_to_null};
  return call;
}

Schema Aggregate::Cues() const {
  if (!runs) return {};
  Schema cues = {{.name = {"#position"}, .type = position_type}};
  if (std::holds_alternative<Thresholds>(*runs)) {
    cues.push_back({.name = {"#opens"}, .type = Type::kBoolean, .nullable = true});
    cues.push_back({.name = {"#ends"}, .type = Type::kBoolean, .nullable = true});
  }
  return cues;
}

Schema Aggregate::RowSchema() const {
  Schema schema = keys;
  for (const AggregateCall& call : calls) Append(call.arguments, schema);
  Append(Cues(), schema);
  return schema;
}

Schema Aggregate::StateSchema() const {
  Schema schema = {{.name = {"start"}, .type = Type::kInt64}};
  Append(keys, schema);
  for (const AggregateCall& call : calls) Append(call.state, schema);
  return schema;
}

Schema Aggregate::ClosedSchema() const {
  Schema schema = BoundsOf(*this);
  Append(absl::MakeConstSpan(StateSchema()).subspan(1), schema);
  return schema;
}

Schema Aggregate::ResultSchema() const {
  Schema schema = BoundsOf(*this);
  Append(keys, schema);
  for (const AggregateCall& call : calls) schema.push_back(call.result);
  if (counts_rows) schema.pop_back();
  return schema;
}

std::optional<size_t> Aggregate::FindCall(absl::string_view function) const {
  size_t column = BoundsOf(*this).size() + keys.size();
  for (const AggregateCall& call : calls) {
    if (call.function->name == function) return column;
    column += call.state.size();
  }
  return std::nullopt;
}

bool Aggregate::Suits(const Schema& input) const {
  if (!window.IsValid()) return false;
  if (runs && (!AreValid(*runs) || !window.is_instants() || reads_states || writes_states)) {
    return false;
  }
  if (early_interval && (runs || *early_interval < kLeastEarlyInterval)) return false;
  if (counts_rows && (calls.empty() || calls.back().function->name != "COUNT")) return false;
  if (reads_states) return HaveSameLayout(input, StateSchema());
  return !input.empty() && IsTimeType(input[0].type) &&
         HaveSameLayout({input.begin() + 1, input.end()}, RowSchema());
}

}  // namespace nes
