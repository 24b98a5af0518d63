#include "nes-sql/query/block_binder.h"

#include <algorithm>
#include <set>
#include <utility>

#include "nes-functions/type_rules.h"
#include "nes-sql/query/order_binder.h"
#include "nes-sql/query/select_binder.h"

namespace nes::sql {
namespace {

// Positions number a query's sources in 16 bits.
constexpr size_t kMostOperators = 50'000;
constexpr size_t kDeepest = 1000;
constexpr size_t kMostColumns = 10'000;

// Widens `common` so that it also holds the values of `side`, paired as in `positions`.
absl::Status WidenToHold(const Schema& side, const std::vector<size_t>& positions, Schema& common) {
  for (size_t index = 0; index < common.size(); ++index) {
    const Column& column = side[positions[index]];
    const std::optional<Type> type = CommonType({common[index].type, column.type});
    if (!type) {
      return InvalidInput("`%s` is %s here but %s before the UNION. CAST one of them.",
                          column.name.spelling, NameOf(column.type), NameOf(common[index].type));
    }
    common[index].type = *type;
    common[index].nullable = common[index].nullable || column.nullable;
  }
  return absl::OkStatus();
}

absl::StatusOr<Plan> Conform(const Plan& side, const std::vector<size_t>& positions,
                             const Schema& common) {
  plan::Project project{.schema = common};
  for (size_t index = 0; index < common.size(); ++index) {
    NES_ASSIGN_OR_RETURN(Expression converted,
                         Expression::Cast(Expression::ColumnOf(side.schema(), positions[index]),
                                          common[index].type));
    project.expressions.push_back(std::move(converted));
  }
  return Plan(std::move(project), {side});
}

Location LocationOf(const Block::Branch& branch) {
  const auto* select = std::get_if<Select>(&branch);
  return select != nullptr ? select->location
                           : std::get<std::shared_ptr<const Block>>(branch)->location;
}

absl::StatusOr<BoundBlock> BindBranch(const Block::Branch& branch, const Relations& relations) {
  if (const auto* select = std::get_if<Select>(&branch)) return BindSelect(*select, {}, relations);
  return BindBlock(*std::get<std::shared_ptr<const Block>>(branch), relations);
}

absl::StatusOr<BoundBlock> BindUnion(const std::vector<Block::Branch>& branches,
                                     const Relations& relations) {
  if (branches.size() == 1) return BindBranch(branches[0], relations);
  std::vector<Plan> sides;
  std::vector<Name> sources;
  std::vector<std::vector<size_t>> positions;
  Schema common;
  for (const Block::Branch& branch : branches) {
    NES_ASSIGN_OR_RETURN(const BoundBlock side, BindBranch(branch, relations));
    const Schema& own = side.plan.schema();
    if (sides.empty()) common = own;
    NES_ASSIGN_OR_RETURN(positions.emplace_back(),
                         At(LocationOf(branch),
                            PairByName(common, "the first SELECT of the UNION", own, "this one")));
    NES_RETURN_IF_ERROR(At(LocationOf(branch), WidenToHold(own, positions.back(), common)));
    sides.push_back(side.plan);
    for (const Name& source : side.sources) {
      if (std::ranges::count(sources, source) == 0) sources.push_back(source);
    }
  }
  for (size_t index = 0; index < sides.size(); ++index) {
    NES_ASSIGN_OR_RETURN(sides[index], Conform(sides[index], positions[index], common));
  }
  return BoundBlock{Plan(plan::Union{}, std::move(sides)), std::move(sources)};
}

// The ORDER BY of a lone SELECT sees all that its select list does. Any other sees only the output.
absl::StatusOr<BoundBlock> BindBranches(const Block& block, const Relations& relations) {
  if (const auto* select = std::get_if<Select>(block.branches.data());
      select != nullptr && block.branches.size() == 1) {
    return BindSelect(*select, block.ordering, relations);
  }
  NES_ASSIGN_OR_RETURN(BoundBlock bound, BindUnion(block.branches, relations));
  NES_RETURN_IF_ERROR(At(block.location, CheckPlanLimits(bound.plan)));
  RowScope scope(bound.plan.schema(), bound.sources);
  const SelectList selection{.input = bound.plan,
                             .output = plan::Project::Keeping(bound.plan.schema())};
  NES_ASSIGN_OR_RETURN(bound.plan, BindOrdering(block.ordering, selection, scope));
  return bound;
}

}  // namespace

absl::StatusOr<BoundBlock> BindBlock(const Block& block, Relations relations) {
  std::set<std::string> names;
  for (const auto& [name, definition] : block.with) {
    if (!names.insert(name.name.Folded()).second) {
      return ErrorAt(name.location, "This WITH already has a `%s`. Rename one of them.",
                     name.name.spelling);
    }
    NES_ASSIGN_OR_RETURN(BoundBlock bound, BindBlock(*definition, relations));
    relations.with.push_back({name.name, std::move(bound.plan)});
  }
  NES_ASSIGN_OR_RETURN(BoundBlock bound, BindBranches(block, relations));
  NES_RETURN_IF_ERROR(At(block.location, CheckPlanLimits(bound.plan)));
  return bound;
}

absl::Status CheckPlanLimits(const Plan& plan) {
  if (plan.size() <= kMostOperators && plan.depth() <= kDeepest &&
      plan.schema().size() <= kMostColumns) {
    return absl::OkStatus();
  }
  return InvalidInput(
      "A query may have %d operators, %d deep, with %d columns each. Split this one up.",
      kMostOperators, kDeepest, kMostColumns);
}

absl::StatusOr<std::vector<size_t>> PairByName(const Schema& wanted,
                                               absl::string_view wanted_description,
                                               const Schema& given,
                                               absl::string_view given_description) {
  const std::vector<Name> names = NamesOf(given);
  std::vector<size_t> positions;
  for (const Column& column : wanted) {
    const std::vector<size_t> matches = MatchName(column.name, names);
    if (matches.size() == 1) positions.push_back(matches[0]);
  }
  const size_t paired = std::set(positions.begin(), positions.end()).size();
  if (paired == wanted.size() && paired == given.size()) return positions;
  return InvalidInput(
      "Columns are paired by name, but %s has (%s) and %s has (%s). Make them agree, with AS if "
      "need be.",
      wanted_description, ListNames(wanted), given_description, ListNames(given));
}

}  // namespace nes::sql
