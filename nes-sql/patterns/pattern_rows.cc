#include "nes-sql/patterns/pattern_rows.h"

#include "nes-functions/type_rules.h"
#include "nes-sql/time/event_time.h"
#include "nes-sql/time/lookback_binder.h"
#include "nes-sql/time/provenance.h"
#include "nes-sql/time/window_binder.h"

namespace nes::sql {

absl::StatusOr<PatternRows> PatternRows::Make(std::vector<BoundRelation> streams,
                                              const PatternCore& core) {
  PatternRows rows;
  rows.time_location_ = core.time ? core.time->location : core.location;
  for (BoundRelation& relation : streams)
    rows.streams_.push_back({.relation = std::move(relation)});
  NES_RETURN_IF_ERROR(core.time ? rows.AddCommonColumn(*core.time) : rows.AddArrivalColumn());
  for (const Term& key : core.keys) NES_RETURN_IF_ERROR(rows.AddCommonColumn(key));
  rows.window_ = Window::Instants(BoundTypeOf(rows.schema_[kTimeColumn].type));
  return rows;
}

absl::Status PatternRows::AddArrivalColumn() {
  for (auto& [relation, common] : streams_) {
    NES_ASSIGN_OR_RETURN(const Expression time, At(time_location_, AddArrivalTime(relation.plan)));
    common.push_back(time);
    schema_ = {relation.plan.schema()[time.column()]};
  }
  return absl::OkStatus();
}

absl::Status PatternRows::AddCommonColumn(const Term& term) {
  const bool is_time = schema_.empty();
  Column column;
  std::vector<Type> types;
  for (auto& [relation, common] : streams_) {
    NES_ASSIGN_OR_RETURN(const Expression value,
                         is_time ? BindTime(term, relation.scope) : BindTerm(term, relation.scope));
    const Schema& input = relation.plan.schema();
    column.name = value.kind() == Expression::Kind::kColumn
                      ? input[value.column()].name
                      : Name{value.ToString(input), /*quoted=*/true};
    column.nullable = column.nullable || value.nullable();
    types.push_back(value.type());
    common.push_back(value);
  }
  // No time is beyond INT64.
  const std::optional<Type> type =
      is_time && AreIntegers(types) ? CommonType(types).value_or(Type::kInt64) : CommonType(types);
  if (!type) {
    return ErrorAt(term.location,
                   "This has no one type in all of the pattern's sources. CAST it in a subquery.");
  }
  column.type = *type;
  schema_.push_back(std::move(column));
  return absl::OkStatus();
}

absl::Status PatternRows::LookBack(size_t stream, const std::vector<const Term*>& calls) {
  BoundRelation& relation = streams_[stream].relation;
  NES_ASSIGN_OR_RETURN(relation.plan, BindLookbacks(calls, relation.plan, relation.scope));
  return absl::OkStatus();
}

std::optional<size_t> PatternRows::FindCommon(size_t stream, const Expression& value) const {
  const std::vector<Expression>& common = streams_[stream].common;
  const bool is_time =
      IsInteger(value.type()) &&
      Expression::Cast(value, WidestOfKind(value.type())).value_or(value) == common[kTimeColumn];
  if (is_time) return kTimeColumn;
  const auto found = std::ranges::find(common, value);
  return found == common.end() ? std::nullopt : std::optional<size_t>(found - common.begin());
}

size_t PatternRows::Provide(size_t stream, const Expression& value) {
  if (const std::optional<size_t> column = FindCommon(stream, value)) return *column;
  const auto& [relation, common] = streams_[stream];
  for (size_t index = 0; index < values_.size(); ++index) {
    if (values_[index].stream == stream && values_[index].expression == value)
      return common.size() + index;
  }
  values_.push_back({stream, value});
  schema_.push_back({.name = {value.ToString(relation.plan.schema()), /*quoted=*/true},
                     .type = value.type(),
                     .nullable = value.nullable() || streams_.size() > 1});
  return schema_.size() - 1;
}

void PatternRows::Filter(size_t stream, const Expression& condition) {
  Plan& rows = streams_[stream].relation.plan;
  rows = Plan(plan::Filter{condition}, {rows});
}

absl::StatusOr<Plan> PatternRows::BuildStream(size_t stream) const {
  plan::Project project{.schema = schema_};
  for (const Expression& value : streams_[stream].common) {
    NES_ASSIGN_OR_RETURN(Expression common,
                         Expression::Cast(value, schema_[project.expressions.size()].type));
    project.expressions.push_back(std::move(common));
  }
  for (const auto& [owner, value] : values_)
    project.expressions.push_back(
        owner == stream ? value : Expression::Literal(Constant::Null(value.type())));
  return Plan(std::move(project), {streams_[stream].relation.plan});
}

absl::StatusOr<Plan> PatternRows::Build(plan::KeyedOrder& order) const {
  std::vector<Plan> plans;
  for (size_t stream = 0; stream < streams_.size(); ++stream) {
    NES_ASSIGN_OR_RETURN(Plan plan, BuildStream(stream));
    plans.push_back(std::move(plan));
  }
  Plan rows = plans.size() == 1 ? plans[0] : Plan(plan::Union{}, plans);
  NES_ASSIGN_OR_RETURN(
      rows, At(time_location_,
               AssignEventTime(rows, Expression::ColumnOf(schema_, kTimeColumn), window_)));
  order = {.time_column = kTimeColumn, .position_column = AddPosition(rows).column()};
  for (size_t column = kFirstKeyColumn; column < streams_[0].common.size(); ++column)
    order.key_columns.push_back(column);
  return rows;
}

}  // namespace nes::sql
