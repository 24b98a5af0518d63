#include "nes-sql/query/select_binder.h"

#include <algorithm>
#include <iterator>
#include <set>
#include <utility>
#include <vector>

#include "nes-common/name.h"
#include "nes-sql/query/order_binder.h"
#include "nes-sql/scope/group_scope.h"
#include "nes-sql/scope/output_scope.h"
#include "nes-sql/time/lookback_binder.h"
#include "nes-sql/tree/term_parts.h"

namespace nes::sql {
namespace {

constexpr size_t kMostSelectItems = 2000;

using Terms = std::vector<const Term*>;

// Those that are evaluated once for each row of the output.
Terms OutputTerms(const Select& select, const Ordering& ordering) {
  Terms terms;
  for (const SelectItem& item : select.items) {
    if (item.term) terms.push_back(&*item.term);
  }
  for (const OrderKey& key : ordering.keys) terms.push_back(&key.term);
  return terms;
}

void FindAggregates(const Term& term, Terms& aggregates) {
  if (IsAggregate(term)) return aggregates.push_back(&term);
  for (const Term* part : PartsOf(term)) FindAggregates(*part, aggregates);
}

Terms AggregatesOf(const Select& select, const Ordering& ordering) {
  Terms aggregates;
  for (const Term* term : OutputTerms(select, ordering)) FindAggregates(*term, aggregates);
  if (select.having) FindAggregates(*select.having, aggregates);
  return aggregates;
}

// Those that a grouping SELECT evaluates once for each row of its input.
Terms InputTerms(const Select& select, const Terms& aggregates) {
  Terms terms;
  for (const Term* aggregate : aggregates)
    std::ranges::copy(PartsOf(*aggregate), std::back_inserter(terms));
  for (const Term& key : select.group_by) terms.push_back(&key);
  if (select.window && select.window->condition) terms.push_back(&*select.window->condition);
  if (select.window && select.window->until) terms.push_back(&*select.window->until);
  return terms;
}

absl::StatusOr<plan::Project> BindItem(const SelectItem& item, const Schema& input,
                                       SelectScope& scope) {
  if (!item.term) return scope.Star(item.qualifier);
  NES_ASSIGN_OR_RETURN(const Expression expression, BindTerm(*item.term, scope));
  Name name{.spelling = item.text, .quoted = true};
  if (item.term->kind == Term::Kind::kName || IsAggregate(*item.term))
    name = input[expression.column()].name;
  plan::Project one;
  one.Add(item.alias ? item.alias->name : name, expression);
  return one;
}

// A plain `*` comes first in the output, wherever it is written. Different values that happen to
// get one name, as in `a.id, b.id`, are numbered.
absl::StatusOr<plan::Project> BindItems(std::vector<SelectItem> items, const Schema& input,
                                        SelectScope& scope) {
  const auto star = std::ranges::find_if(
      items, [](const SelectItem& item) { return !item.term && !item.qualifier; });
  if (star != items.end()) std::rotate(items.begin(), star, star + 1);
  plan::Project output;
  UniqueNames names;
  std::set<std::string> chosen;  // With AS.
  for (const SelectItem& item : items) {
    NES_ASSIGN_OR_RETURN(const plan::Project columns, BindItem(item, input, scope));
    for (size_t index = 0; index < columns.schema.size(); ++index) {
      const Name& wanted = columns.schema[index].name;
      const Expression& value = columns.expressions[index];
      const Name name = names.Claim(wanted);
      const bool is_mistake = item.alias || chosen.contains(wanted.Folded()) ||
                              std::ranges::count(output.expressions, value) > 0;
      if (name != wanted && is_mistake) {
        return ErrorAt(item.location, "There is already a column `%s`. Rename this one with AS.",
                       wanted.spelling);
      }
      if (item.alias) chosen.insert(name.Folded());
      output.Add(name, value);
    }
  }
  if (output.schema.empty())
    return ErrorAt(items[0].location, "This selects no column. Name the aggregates that you want.");
  return output;
}

absl::StatusOr<Plan> BindOutput(const Select& select, const Ordering& ordering, SelectList list,
                                SelectScope& scope) {
  NES_ASSIGN_OR_RETURN(list.input, BindLookbacks(OutputTerms(select, ordering), list.input, scope));
  NES_ASSIGN_OR_RETURN(list.output, BindItems(select.items, list.input.schema(), scope));
  if (select.is_distinct) list.distinct = select.location;
  OutputScope order_scope(select.items, scope);
  return BindOrdering(ordering, list, order_scope);
}

// `SELECT DISTINCT k ... WINDOW` means the same as GROUP BY k.
absl::Status AddItemsAsKeys(const Select& select, const RowScope& rows, GroupScope& groups) {
  for (const SelectItem& item : select.items) {
    if (!item.term) {
      NES_ASSIGN_OR_RETURN(const plan::Project all, rows.Star(item.qualifier));
      for (const Expression& column : all.expressions) groups.AddKey(column);
    } else if (item.term->kind != Term::Kind::kBareLiteral) {
      NES_RETURN_IF_ERROR(groups.AddKey(*item.term, select.items));
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<Plan> BindGrouped(const Select& select, const Ordering& ordering, Plan input,
                                 RowScope& rows) {
  const Terms aggregates = AggregatesOf(select, ordering);
  NES_ASSIGN_OR_RETURN(input, BindLookbacks(InputTerms(select, aggregates), input, rows));
  NES_ASSIGN_OR_RETURN(const BoundWindow window, select.window
                                                     ? BindWindow(*select.window, input, rows)
                                                     : BoundWindow::Whole(input, select.location));
  GroupScope groups(rows, window);
  for (const Term& key : select.group_by) NES_RETURN_IF_ERROR(groups.AddKey(key, select.items));
  if (select.is_distinct && select.group_by.empty() && aggregates.empty()) {
    NES_RETURN_IF_ERROR(AddItemsAsKeys(select, rows, groups));
  }
  for (const Term* aggregate : aggregates) NES_RETURN_IF_ERROR(groups.Resolve(*aggregate).status());
  NES_ASSIGN_OR_RETURN(Plan result, groups.Build());
  if (select.having) {
    OutputScope having_scope(select.items, groups);
    NES_ASSIGN_OR_RETURN(Expression condition,
                         BindCondition(*select.having, having_scope, "HAVING"));
    result = Plan(plan::Filter{std::move(condition)}, {result});
  }
  using enum SelectList::Windows;
  SelectList list{.input = result};
  if (select.window) list.windows = groups.has_keys() ? kOfManyRows : kOfOneRow;
  if (window.runs) list.windows = kPerKey;
  return BindOutput(select, ordering, std::move(list), groups);
}

absl::Status RefuseAliases(const Term& condition, const Select& select, const RowScope& rows) {
  if (FindAliased(condition, select.items) != nullptr && !rows.Knows(condition)) {
    return ErrorAt(
        condition.location,
        "WHERE comes before the select list, and does not see its names. Repeat the expression, "
        "or use HAVING for an aggregate.");
  }
  for (const Term& part : condition.arguments)
    NES_RETURN_IF_ERROR(RefuseAliases(part, select, rows));
  return absl::OkStatus();
}

absl::StatusOr<Plan> BindRows(const Select& select, const Ordering& ordering,
                              BoundRelation& relation) {
  Plan input = relation.plan;
  if (select.where) {
    NES_RETURN_IF_ERROR(RefuseAliases(*select.where, select, relation.scope));
    NES_ASSIGN_OR_RETURN(Expression condition,
                         BindCondition(*select.where, relation.scope, "WHERE"));
    input = Plan(plan::Filter{std::move(condition)}, {input});
  }
  if (select.window || !select.group_by.empty() || !AggregatesOf(select, ordering).empty()) {
    return BindGrouped(select, ordering, input, relation.scope);
  }
  if (select.having) {
    return ErrorAt(select.having->location,
                   "HAVING filters the results of aggregates. Without any, use WHERE.");
  }
  SelectList list{.input = input};
  const auto* join = relation.plan.As<plan::Join>();
  if ((join != nullptr && !join->window.is_whole()) || relation.plan.As<plan::Dbscan>() != nullptr)
    list.windows = SelectList::Windows::kOfManyRows;
  return BindOutput(select, ordering, std::move(list), relation.scope);
}

}  // namespace

absl::StatusOr<BoundBlock> BindSelect(const Select& select, const Ordering& ordering,
                                      const Relations& relations) {
  if (std::max({select.items.size(), select.group_by.size(), ordering.keys.size()}) >
      kMostSelectItems) {
    return ErrorAt(select.location, "A query may have %d columns.", kMostSelectItems);
  }
  NES_ASSIGN_OR_RETURN(BoundRelation relation, BindRelation(select.from, relations));
  NES_ASSIGN_OR_RETURN(Plan plan, BindRows(select, ordering, relation));
  return BoundBlock{std::move(plan), relation.scope.qualifiers()};
}

}  // namespace nes::sql
