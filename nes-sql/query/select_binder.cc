#include "nes-sql/query/select_binder.h"

#include <algorithm>
#include <set>
#include <utility>

#include "nes-functions/type_rules.h"
#include "nes-sql/binder/lookup.h"
#include "nes-sql/binder/term_binder.h"
#include "nes-sql/query/window_scope.h"

namespace nes::sql {
namespace {

constexpr size_t kMostSelectItems = 2000;

Plan UnionOf(std::vector<Plan> inputs) {
  return inputs.size() == 1 ? inputs[0] : Plan(plan::Union{}, std::move(inputs));
}

// Reads the columns that are in the data, and adds those that are tags.
Plan ReadPhysicalSource(const Schema& schema, const PhysicalSource& physical) {
  plan::Source source{.connector = physical.connector};
  plan::Project project{.schema = schema};
  for (size_t index = 0; index < schema.size(); ++index) {
    if (physical.tags.contains(index)) {
      project.expressions.push_back(Expression::Literal(physical.tags.at(index)));
    } else {
      source.schema.push_back(schema[index]);
      project.expressions.push_back(Expression::ColumnOf(source.schema, source.schema.size() - 1));
    }
  }
  const Plan read(std::move(source), {}, physical.connector.host());
  return physical.tags.empty() ? read : Plan(std::move(project), {read});
}

absl::StatusOr<Plan> BindRelation(const Relation& relation, const Catalog& catalog) {
  const auto* name = std::get_if<Identifier>(&relation.content);
  if (name == nullptr) return BindSelects(std::get<Selects>(relation.content), catalog);
  NES_ASSIGN_OR_RETURN(const size_t index, LookUpEntry(*name, catalog.sources, "source"));
  const LogicalSource& source = catalog.sources[index];
  if (source.physical_sources.empty()) {
    return ErrorAt(name->location,
                   "Nothing feeds `%s` yet. Add CREATE PHYSICAL SOURCE FOR %s TYPE File "
                   "SET(file_path = '...') before the query.",
                   source.name.spelling, source.name.spelling);
  }
  std::vector<Plan> inputs;
  inputs.reserve(source.physical_sources.size());
  for (const PhysicalSource& physical : source.physical_sources) {
    inputs.push_back(ReadPhysicalSource(source.schema, physical));
  }
  return UnionOf(std::move(inputs));
}

std::optional<Name> NameOfRelation(const Relation& relation) {
  if (relation.alias) return relation.alias->name;
  if (const auto* source = std::get_if<Identifier>(&relation.content)) return source->name;
  return std::nullopt;
}

// `*` stands for the scope's columns, and comes first in the output wherever it is written.
template <typename ScopeWithSchema>
absl::StatusOr<plan::Project> BindItems(std::vector<SelectItem> items, ScopeWithSchema& scope) {
  const auto star = std::ranges::find_if(items, [](const SelectItem& item) { return !item.term; });
  if (star != items.end()) std::rotate(items.begin(), star, star + 1);
  plan::Project output;
  std::set<std::string> names;
  for (const SelectItem& item : items) {
    const size_t first_added = output.schema.size();
    if (!item.term) {
      const Schema& all = scope.schema();
      for (size_t index = 0; index < all.size(); ++index) {
        output.Add(all[index].name, Expression::ColumnOf(all, index));
      }
    } else {
      NES_ASSIGN_OR_RETURN(const Expression expression, BindTerm(*item.term, scope));
      Name name{.spelling = item.text, .quoted = true};
      if (item.term->kind == Term::Kind::kName || IsAggregate(*item.term)) {
        name = scope.schema()[expression.column()].name;
      }
      output.Add(item.alias ? item.alias->name : name, expression);
    }
    for (const Column& added : absl::MakeSpan(output.schema).subspan(first_added)) {
      if (names.insert(added.name.Folded()).second) continue;
      return ErrorAt(item.location, "There is already a column `%s`. Rename this one with AS.",
                     added.name.spelling);
    }
  }
  return output;
}

absl::StatusOr<Plan> BindWindowed(const Select& select, const WindowClause& window,
                                  const Plan& input, RowScope& rows) {
  WindowScope groups(rows);
  NES_RETURN_IF_ERROR(groups.SetWindow(window));
  for (const Term& key : select.group_by) NES_RETURN_IF_ERROR(groups.AddKey(key, select.items));
  NES_ASSIGN_OR_RETURN(plan::Project output, BindItems(select.items, groups));
  std::optional<Expression> having;
  if (select.having) {
    groups.PreferOutput(output);
    NES_ASSIGN_OR_RETURN(having, BindCondition(*select.having, groups, "HAVING"));
  }
  NES_ASSIGN_OR_RETURN(Plan result, groups.Build(input));
  if (having) result = Plan(plan::Filter{*having}, {result});
  return Plan(std::move(output), {result});
}

absl::StatusOr<Plan> BindSelect(const Select& select, const Catalog& catalog) {
  if (std::max(select.items.size(), select.group_by.size()) > kMostSelectItems) {
    return ErrorAt(select.location, "A query may have %d columns.", kMostSelectItems);
  }
  NES_ASSIGN_OR_RETURN(const Plan relation, BindRelation(select.from, catalog));
  RowScope rows(relation.schema(), NameOfRelation(select.from));
  Plan input = relation;
  if (select.where) {
    NES_ASSIGN_OR_RETURN(Expression condition, BindCondition(*select.where, rows, "WHERE"));
    input = Plan(plan::Filter{std::move(condition)}, {input});
  }
  if (select.window) return BindWindowed(select, *select.window, input, rows);
  if (!select.group_by.empty()) {
    return ErrorAt(select.group_by[0].location,
                   "GROUP BY needs a window after it, such as WINDOW TUMBLING(ts, SIZE 1 MIN).");
  }
  if (select.having) {
    return ErrorAt(select.having->location,
                   "HAVING filters the results of a window. Without one, use WHERE.");
  }
  NES_ASSIGN_OR_RETURN(plan::Project output, BindItems(select.items, rows));
  return Plan(std::move(output), {input});
}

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

}  // namespace

absl::StatusOr<Plan> BindSelects(const Selects& selects, const Catalog& catalog) {
  if (selects.size() == 1) return BindSelect(selects[0], catalog);
  std::vector<Plan> sides;
  std::vector<std::vector<size_t>> positions;
  Schema common;
  for (const Select& select : selects) {
    NES_ASSIGN_OR_RETURN(const Plan side, BindSelect(select, catalog));
    if (sides.empty()) common = side.schema();
    NES_ASSIGN_OR_RETURN(positions.emplace_back(),
                         At(select.location, PairByName(common, "the first SELECT of the UNION",
                                                        side.schema(), "this one")));
    NES_RETURN_IF_ERROR(At(select.location, WidenToHold(side.schema(), positions.back(), common)));
    sides.push_back(side);
  }
  for (size_t index = 0; index < sides.size(); ++index) {
    NES_ASSIGN_OR_RETURN(sides[index], Conform(sides[index], positions[index], common));
  }
  return UnionOf(std::move(sides));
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
