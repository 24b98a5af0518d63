#include "nes-operators/join/join_layout.h"

#include <optional>
#include <utility>

#include "nes-plan/analysis/column_references.h"
#include "nes-plan/analysis/conjunction.h"
#include "nes-plan/analysis/fold_constants.h"

namespace nes {
namespace {

using KeyPair = std::array<Expression, 2>;

// The operands of an equality between the two sides, each over its own side's rows.
std::optional<KeyPair> FindKeys(const Expression& condition, const Schema& left,
                                const Schema& right) {
  if (condition.kind() != Expression::Kind::kCall || condition.function().name != "=")
    return std::nullopt;
  const size_t width = left.size() + right.size();
  for (const size_t first : {0, 1}) {
    const auto left_key = RestrictTo(condition.arguments()[first], width, 0, left);
    const auto right_key = RestrictTo(condition.arguments()[1 - first], width, left.size(), right);
    if (left_key && right_key) return KeyPair{*left_key, *right_key};
  }
  return std::nullopt;
}

// UINT64 and a signed integer have no common type. Equal values have equal bits, though, so they
// can be hashed on those, and then compared properly.
std::optional<KeyPair> AsBits(const KeyPair& keys) {
  if (!IsInteger(keys[0].type()) || !IsInteger(keys[1].type())) return std::nullopt;
  const absl::StatusOr<Expression> left = Expression::Cast(keys[0], Type::kInt64);
  const absl::StatusOr<Expression> right = Expression::Cast(keys[1], Type::kInt64);
  if (!left.ok() || !right.ok()) return std::nullopt;
  return KeyPair{*left, *right};
}

}  // namespace

JoinLayout::JoinLayout(const Plan& plan)
    : PairLayout(plan.As<plan::Join>()->condition, plan.inputs()[0].schema(),
                 plan.inputs()[1].schema()),
      join(*plan.As<plan::Join>()),
      output(plan.schema()) {}

PairLayout::PairLayout(const Expression& whole, const Schema& left, const Schema& right) {
  const std::array inputs = {left, right};
  pair = plan::Join::PairSchema(inputs[0], inputs[1]);
  for (size_t side = 0; side < sides.size(); ++side) {
    sides[side] = {.width = inputs[side].size(), .with_keys = plan::Project::Keeping(inputs[side])};
  }
  bool is_guarded = false;
  for (const Expression& condition : SplitConjunction(whole)) {
    // Keys are computed for every row, also for those that an earlier condition rules out.
    std::optional<KeyPair> keys;
    if (!std::exchange(is_guarded, true) || !MayFail(condition))
      keys = FindKeys(condition, inputs[0], inputs[1]);
    const bool is_exact = keys && (*keys)[0].type() == (*keys)[1].type();
    if (!is_exact) rest.push_back(condition);
    if (keys && !is_exact) keys = AsBits(*keys);
    for (size_t side = 0; keys && side < sides.size(); ++side) {
      sides[side].key_columns.push_back(sides[side].with_keys.Provide((*keys)[side], inputs[side]));
    }
  }
}

}  // namespace nes
