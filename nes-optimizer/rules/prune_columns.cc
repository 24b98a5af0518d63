// A stateful operator or an expansion keeps and passes on only the columns that are read after it.
// The projections that this puts before it merge with others on their way to the sources, and a
// source converts only the columns that its pipeline asks for.
#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "nes-optimizer/rule.h"
#include "nes-plan/analysis/column_references.h"
#include "nes-plan/analysis/expansion.h"

namespace nes {
namespace {

using Positions = std::vector<std::optional<size_t>>;

// A plan with fewer columns, and where each of the former ones is now.
struct Narrowed {
  Plan plan;
  Positions positions;
};

// Numbers the wanted columns.
Positions Compact(const std::vector<bool>& wanted) {
  Positions positions(wanted.size());
  for (size_t index = 0, next = 0; index < wanted.size(); ++index) {
    if (wanted[index]) positions[index] = next++;
  }
  return positions;
}

std::vector<bool> Part(const std::vector<bool>& wanted, size_t first, size_t count) {
  const auto begin = wanted.begin() + static_cast<ptrdiff_t>(first);
  return {begin, begin + static_cast<ptrdiff_t>(count)};
}

bool WantsAll(const std::vector<bool>& wanted) { return std::ranges::count(wanted, false) == 0; }

Plan Pick(const Plan& input, const std::vector<bool>& wanted) {
  if (WantsAll(wanted)) return input;
  plan::Project project;
  for (size_t index = 0; index < wanted.size(); ++index) {
    if (wanted[index])
      project.Add(input.schema()[index].name, Expression::ColumnOf(input.schema(), index));
  }
  return {std::move(project), {input}};
}

std::optional<Narrowed> Narrow(plan::Join join, const Plan& plan, std::vector<bool> wanted) {
  const Plan& left = plan.inputs()[plan::Join::kLeft];
  const Plan& right = plan.inputs()[plan::Join::kRight];
  const size_t middle = left.schema().size();
  std::vector<bool> paired =
      Part(wanted, plan::Join::kBoundColumns, middle + right.schema().size());
  join.condition.MarkColumns(paired);
  paired[join.time_columns[0]] = true;
  paired[middle + join.time_columns[1]] = true;
  if (WantsAll(paired)) return std::nullopt;

  std::vector inputs = {Pick(left, Part(paired, 0, middle)),
                        Pick(right, Part(paired, middle, right.schema().size()))};
  const Positions positions = Compact(paired);
  join.time_columns = {*positions[join.time_columns[0]],
                       *positions[middle + join.time_columns[1]] - inputs[0].schema().size()};
  join.condition = Rebase(join.condition, positions,
                          plan::Join::PairSchema(inputs[0].schema(), inputs[1].schema()));
  wanted.assign(plan::Join::kBoundColumns, true);
  wanted.insert(wanted.end(), paired.begin(), paired.end());
  return Narrowed{Plan(std::move(join), std::move(inputs)), Compact(wanted)};
}

// For an input whose columns are the operator's from `first` on. `references` point into it.
Plan NarrowInput(const Plan& input, size_t first, const std::vector<size_t*>& references,
                 std::vector<bool>& wanted) {
  for (const size_t* column : references) wanted[first + *column] = true;
  const std::vector<bool> read = Part(wanted, first, input.schema().size());
  const Positions positions = Compact(read);
  for (size_t* column : references) *column = *positions[*column];
  return Pick(input, read);
}

// For an operator that passes its one input's columns on from `first`, amid its own. `further`
// points into `operation`, beyond its order.
template <typename Operator>
std::optional<Narrowed> NarrowOrdered(Operator& operation, const std::vector<size_t*>& further,
                                      size_t first, const Plan& plan, std::vector<bool> wanted) {
  const size_t end = first + plan.input().schema().size();
  for (size_t column = 0; column < wanted.size(); ++column) {
    if (column < first || column >= end) wanted[column] = true;
  }
  std::vector<size_t*> references = operation.order.References();
  references.insert(references.end(), further.begin(), further.end());
  const Plan input = NarrowInput(plan.input(), first, references, wanted);
  if (WantsAll(wanted)) return std::nullopt;
  return Narrowed{Plan(operation, {input}), Compact(wanted)};
}

std::optional<Narrowed> Narrow(plan::Lookback lookback, const Plan& plan,
                               std::vector<bool> wanted) {
  std::vector<size_t*> values;
  values.reserve(lookback.calls.size());
  for (plan::Lookback::Call& call : lookback.calls) values.push_back(&call.column);
  return NarrowOrdered(lookback, values, 0, plan, std::move(wanted));
}

std::optional<Narrowed> Narrow(plan::Resample resample, const Plan& plan,
                               std::vector<bool> wanted) {
  return NarrowOrdered(resample, {}, 0, plan, std::move(wanted));
}

std::optional<Narrowed> Narrow(plan::Dbscan dbscan, const Plan& plan, std::vector<bool> wanted) {
  return NarrowOrdered(dbscan, {&dbscan.latitude_column, &dbscan.longitude_column},
                       plan::Dbscan::kOwnColumns, plan, std::move(wanted));
}

std::optional<Narrowed> Narrow(plan::AsOfJoin join, const Plan& plan, std::vector<bool> wanted) {
  std::vector<Plan> inputs = plan.inputs();
  const size_t middle = inputs[0].schema().size();
  inputs[0] = NarrowInput(inputs[0], 0, join.orders[0].References(), wanted);
  inputs[1] = NarrowInput(inputs[1], middle, join.orders[1].References(), wanted);
  if (WantsAll(wanted)) return std::nullopt;
  return Narrowed{Plan(std::move(join), std::move(inputs)), Compact(wanted)};
}

std::optional<Narrowed> Narrow(plan::Lookup lookup, const Plan& plan, std::vector<bool> wanted) {
  const Schema& table = lookup.table.source.schema;
  std::vector<bool> paired(table.size(), true);
  paired.insert(paired.end(), wanted.begin() + std::ssize(table) + 1, wanted.end());
  lookup.condition.MarkColumns(paired);
  // The stream may have to cross a link, which takes no rows without a column.
  if (std::count(paired.begin() + std::ssize(table), paired.end(), true) == 0) paired.back() = true;
  if (WantsAll(paired)) return std::nullopt;

  const Plan input = Pick(plan.input(), Part(paired, table.size(), plan.input().schema().size()));
  lookup.condition =
      Rebase(lookup.condition, Compact(paired), plan::Join::PairSchema(table, input.schema()));
  paired.insert(paired.begin(), true);  // The ordinal is among its own columns.
  return Narrowed{Plan(std::move(lookup), {input}), Compact(paired)};
}

std::optional<Narrowed> Narrow(ExpansionShape shape, const Plan& plan, std::vector<bool> wanted) {
  std::fill_n(wanted.begin(), shape.own_columns, true);
  if (WantsAll(wanted)) return std::nullopt;
  std::vector<bool> read(shape.used_up_columns, true);
  read.insert(read.end(), wanted.begin() + static_cast<ptrdiff_t>(shape.own_columns), wanted.end());
  return Narrowed{plan.WithInputs({Pick(plan.input(), read)}), Compact(wanted)};
}

// Leaves out the calls whose results are not wanted.
std::optional<Narrowed> Narrow(Aggregate aggregate, const Plan& plan, std::vector<bool> wanted) {
  const size_t first_result = wanted.size() - aggregate.calls.size();
  std::fill_n(wanted.begin(), first_result, true);
  if (WantsAll(wanted)) return std::nullopt;

  std::vector<bool> read(1 + aggregate.keys.size(), true);
  size_t result = first_result;
  for (AggregateCall& call : std::exchange(aggregate.calls, {})) {
    read.insert(read.end(), call.arguments.size(), wanted[result]);
    if (wanted[result++]) aggregate.calls.push_back(std::move(call));
  }
  read.resize(plan.input().schema().size(), true);
  return Narrowed{Plan(std::move(aggregate), {Pick(plan.input(), read)}), Compact(wanted)};
}

// Nothing if no operator would get narrower.
std::optional<Narrowed> Narrow(const Plan& plan, std::vector<bool> wanted) {
  if (const auto* join = plan.As<plan::Join>()) return Narrow(*join, plan, std::move(wanted));
  if (const auto* lookback = plan.As<plan::Lookback>())
    return Narrow(*lookback, plan, std::move(wanted));
  if (const auto* join = plan.As<plan::AsOfJoin>()) return Narrow(*join, plan, std::move(wanted));
  if (const auto* resample = plan.As<plan::Resample>())
    return Narrow(*resample, plan, std::move(wanted));
  if (const auto* dbscan = plan.As<plan::Dbscan>()) return Narrow(*dbscan, plan, std::move(wanted));
  if (const auto* aggregate = plan.As<Aggregate>())
    return Narrow(*aggregate, plan, std::move(wanted));
  if (const auto* lookup = plan.As<plan::Lookup>()) return Narrow(*lookup, plan, std::move(wanted));
  if (const auto shape = ShapeOf(plan)) return Narrow(*shape, plan, std::move(wanted));
  const auto* filter = plan.As<plan::Filter>();
  if (filter == nullptr) return std::nullopt;
  filter->condition.MarkColumns(wanted);
  std::optional<Narrowed> input = Narrow(plan.input(), std::move(wanted));
  if (!input) return std::nullopt;
  const Expression condition = Rebase(filter->condition, input->positions, input->plan.schema());
  return Narrowed{Plan(plan::Filter{condition}, {input->plan}), input->positions};
}

std::optional<Plan> PruneColumns(const Plan& plan) {
  if (plan.As<plan::Project>() == nullptr) return std::nullopt;
  plan::Project project = *plan.As<plan::Project>();
  std::vector<bool> wanted(plan.input().schema().size());
  for (const Expression& expression : project.expressions) expression.MarkColumns(wanted);
  const std::optional<Narrowed> input = Narrow(plan.input(), std::move(wanted));
  if (!input) return std::nullopt;
  for (Expression& expression : project.expressions) {
    expression = Rebase(expression, input->positions, input->plan.schema());
  }
  return Plan(std::move(project), {input->plan});
}

const RuleRegistration kPruneColumns({.name = "prune_columns", .apply = PruneColumns});

}  // namespace
}  // namespace nes
