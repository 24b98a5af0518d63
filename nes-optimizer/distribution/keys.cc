#include "nes-optimizer/distribution/keys.h"

#include <algorithm>
#include <string>

#include "absl/container/flat_hash_map.h"

#include "nes-plan/analysis/conjunction.h"
#include "nes-plan/analysis/ordered_shape.h"

namespace nes {
namespace {

// Of an aggregate's input and of its results.
constexpr size_t kFirstInputKey = 1;
constexpr size_t kFirstResultKey = 2;

// An alarm is raised as time passes, and other keys' rows are what makes it pass.
bool DependsOnOtherKeys(const Aggregate& aggregate) {
  const auto* thresholds = aggregate.runs ? std::get_if<Thresholds>(&*aggregate.runs) : nullptr;
  return thresholds != nullptr && thresholds->emits_on_open;
}

std::vector<SplitKey> ListEqualColumns(const plan::Join& join, size_t left_width) {
  std::vector<SplitKey> keys;
  for (const Expression& condition : SplitConjunction(join.condition)) {
    if (condition.kind() != Expression::Kind::kCall || condition.function().name != "=") continue;
    const Expression& one = condition.arguments()[0];
    const Expression& other = condition.arguments()[1];
    const bool are_columns =
        one.kind() == Expression::Kind::kColumn && other.kind() == Expression::Kind::kColumn;
    if (!are_columns || one.type() != other.type()) continue;
    const size_t left = std::min(one.column(), other.column());
    const size_t right = std::max(one.column(), other.column());
    if (left < left_width && right >= left_width) keys.push_back({left, right - left_width});
  }
  return keys;
}

// Appends all values that the column can have, if constants are all that it holds.
bool ListValues(const Plan& plan, size_t column, std::vector<std::string>& values) {
  if (const auto* project = plan.As<plan::Project>()) {
    const Expression& expression = project->expressions[column];
    if (expression.kind() == Expression::Kind::kColumn)
      return ListValues(plan.input(), expression.column(), values);
    // Two floats can be one key without being written alike.
    if (expression.kind() != Expression::Kind::kLiteral || IsFloat(expression.type())) return false;
    values.push_back(expression.value().ToString());
    return true;
  }
  if (const auto* aggregate = plan.As<Aggregate>()) {
    const size_t first = aggregate->writes_states ? kFirstInputKey : kFirstResultKey;
    return column >= first && column - first < aggregate->keys.size() &&
           ListValues(plan.input(), column - first + kFirstInputKey, values);
  }
  if (const std::optional<OrderedShape> shape = OrderedShapeOf(plan)) {
    const size_t own = column - shape->first_kept.value_or(0);
    const bool is_unchanged = shape->orders[0].IsKey(own) || plan.As<plan::Resample>() == nullptr;
    return shape->first_kept && own < plan.input().schema().size() && is_unchanged &&
           ListValues(plan.input(), own, values);
  }
  const bool passes_it_on = plan.As<plan::Filter>() != nullptr || plan.As<plan::Union>() != nullptr;
  return passes_it_on && std::ranges::all_of(plan.inputs(), [&](const Plan& input) {
           return ListValues(input, column, values);
         });
}

}  // namespace

std::vector<SplitKey> ListSplitKeys(const Plan& plan) {
  if (const auto* join = plan.As<plan::Join>())
    return ListEqualColumns(*join, plan.input().schema().size());
  std::vector<SplitKey> keys;
  const auto* match = plan.As<plan::Match>();
  if (match != nullptr && match->automaton.HasAbsence()) return keys;  // That is an alarm too.
  if (const std::optional<OrderedShape> shape = OrderedShapeOf(plan)) {
    keys.resize(shape->orders[0].key_columns.size());
    for (size_t key = 0; key < keys.size(); ++key) {
      for (const plan::KeyedOrder& order : shape->orders)
        keys[key].push_back(order.key_columns[key]);
    }
  }
  if (const auto* aggregate = plan.As<Aggregate>();
      aggregate != nullptr && !DependsOnOtherKeys(*aggregate)) {
    for (size_t key = 0; key < aggregate->keys.size(); ++key)
      keys.push_back({kFirstInputKey + key});
  }
  return keys;
}

bool IsPinnedByTags(const SplitKey& key, const std::vector<std::vector<Plan>>& sides) {
  absl::flat_hash_map<std::string, std::string> workers;  // By value.
  for (size_t side = 0; side < sides.size(); ++side) {
    for (const Plan& stream : sides[side]) {
      std::vector<std::string> values;
      if (!ListValues(stream, key[side], values)) return false;
      for (const std::string& value : values) {
        if (workers.emplace(value, stream.worker()).first->second != stream.worker()) return false;
      }
    }
  }
  return true;
}

}  // namespace nes
