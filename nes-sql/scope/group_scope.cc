#include "nes-sql/scope/group_scope.h"

#include <algorithm>
#include <iterator>

#include "absl/strings/str_cat.h"

#include "nes-sql/binder/lookup.h"
#include "nes-sql/scope/output_scope.h"
#include "nes-sql/time/event_time.h"
#include "nes-sql/time/provenance.h"

namespace nes::sql {
namespace {

// `start` and `end`
constexpr size_t kBoundColumns = 2;

// What a key stands for. As in other SQL, it may be a select item's alias or number.
absl::StatusOr<const Term*> ExpandKey(const Term& key, const std::vector<SelectItem>& items,
                                      const RowScope& rows) {
  if (key.kind == Term::Kind::kBareLiteral) {
    const uint64_t index = key.value.bits - 1;
    if (key.value.type == Type::kInt64 && index < items.size()) {
      if (const std::optional<Term>& term = items[index].term) return &*term;
    }
    return ErrorAt(key.location, "GROUP BY takes columns, or the numbers of select items.");
  }
  const SelectItem* item = rows.Knows(key) ? nullptr : FindAliased(key, items);
  return item == nullptr ? &key : &*item->term;
}

void Append(const plan::Project& columns, plan::Project& project) {
  std::ranges::copy(columns.schema, std::back_inserter(project.schema));
  std::ranges::copy(columns.expressions, std::back_inserter(project.expressions));
}

}  // namespace

GroupScope::GroupScope(RowScope& rows, BoundWindow window)
    : rows_(rows),
      window_(std::move(window)),
      aggregate_{.window = window_.window, .runs = window_.runs} {
  if (aggregate_.runs) aggregate_.position_type = Position().type();
}

absl::Status GroupScope::AddKey(const Term& key, const std::vector<SelectItem>& items) {
  NES_ASSIGN_OR_RETURN(const Term* term, ExpandKey(key, items, rows_));
  if (IsAggregate(*term))
    return ErrorAt(key.location, "This key is an aggregate. Group by columns instead.");
  // Every window groups by its bounds anyway.
  if (!rows_.Knows(*term) && FindOwn(*term)) return absl::OkStatus();
  NES_ASSIGN_OR_RETURN(const Expression expression, BindTerm(*term, rows_));
  AddKey(expression);
  return absl::OkStatus();
}

void GroupScope::AddKey(const Expression& key) {
  if (FindKey(key)) return;
  keys_.Add(NameAfter(key), key);
  aggregate_.keys.push_back(keys_.schema.back());
}

absl::StatusOr<Plan> GroupScope::Build() const {
  plan::Project rows;
  rows.Add(NameAfter(window_.time), window_.time);
  Append(keys_, rows);
  for (const plan::Project& arguments : arguments_) Append(arguments, rows);
  if (aggregate_.runs) {
    Append({.schema = aggregate_.Cues(), .expressions = {*position_}}, rows);
    std::ranges::copy(window_.conditions, std::back_inserter(rows.expressions));
  }
  NES_ASSIGN_OR_RETURN(
      const Plan timed,
      At(window_.location, AssignEventTime(window_.input, window_.time, window_.window)));
  return Plan(aggregate_, {Plan(std::move(rows), {timed})});
}

absl::StatusOr<plan::Project> GroupScope::Star(const std::optional<Identifier>& qualifier) const {
  if (qualifier)
    return ErrorAt(qualifier->location, "After grouping, list the columns, or write a plain *.");
  const Schema columns = schema();
  plan::Project all;
  for (size_t index = FirstVisibleColumn(); index < kBoundColumns + keys_.schema.size(); ++index) {
    all.Add(columns[index].name, Expression::ColumnOf(columns, index));
  }
  return all;
}

absl::StatusOr<std::optional<Expression>> GroupScope::ResolveOwn(const Term& term) {
  if (term.kind == Term::Kind::kName) return ResolveName(term);
  if (IsAggregate(term)) return ResolveAggregate(term);
  // It may be a computed key. If it is not valid for a row, its parts will tell why.
  const absl::StatusOr<Expression> per_row = BindTerm(term, rows_);
  return per_row.ok() ? FindKey(*per_row) : std::nullopt;
}

absl::StatusOr<Expression> GroupScope::ResolveName(const Term& term) {
  const std::optional<size_t> own = FindOwn(term);
  if (own && (*own < kBoundColumns || !rows_.Knows(term)))
    return Expression::ColumnOf(schema(), *own);
  if (!term.qualifier && !rows_.Knows(term)) {
    std::vector<Name> visible = rows_.Names();
    if (FirstVisibleColumn() == 0) visible.insert(visible.begin(), {{"start"}, {"end"}});
    return LookUp(term.identifier, visible, "column").status();  // For its suggestion.
  }
  const absl::StatusOr<Expression> column = BindTerm(term, rows_);
  if (!column.ok() && term.qualifier) {
    // Older scripts qualify the bounds with the source's name.
    Term bare = term;
    bare.qualifier.reset();
    if (FindOwn(bare) && rows_.Star(term.qualifier).ok()) return ResolveName(bare);
  }
  NES_RETURN_IF_ERROR(column.status());
  if (std::optional<Expression> key = FindKey(*column)) return *std::move(key);
  return ExplainUngrouped(term, *column);
}

absl::Status GroupScope::ExplainUngrouped(const Term& name, const Expression& column) const {
  const std::string& spelling = name.identifier.name.spelling;
  if (column == window_.time) {
    return ErrorAt(name.location,
                   "A window holds many values of `%s`. Select `start` or `end` instead.",
                   spelling);
  }
  return ErrorAt(
      name.location,
      "A %s holds many values of `%s`. Add it to GROUP BY, or use an aggregate such as MAX(%s).",
      aggregate_.window.is_whole() ? "group" : "window", spelling, spelling);
}

absl::StatusOr<Expression> GroupScope::ResolveAggregate(const Term& term) {
  const AggregateFunction& function =
      *Registry<AggregateFunction>::Find(term.identifier.name.spelling);
  NES_ASSIGN_OR_RETURN(plan::Project arguments, BindArguments(term, function));
  size_t index = 0;
  while (index < arguments_.size() && (aggregate_.calls[index].function != &function ||
                                       arguments_[index].expressions != arguments.expressions)) {
    ++index;
  }
  if (index == arguments_.size()) {
    const Name name = DefaultName(function, arguments.expressions);
    NES_ASSIGN_OR_RETURN(
        aggregate_.calls.emplace_back(),
        At(term.location, AggregateCall::Make(function.name, arguments.schema, name)));
    arguments_.push_back(std::move(arguments));
  }
  return Expression::ColumnOf(schema(), kBoundColumns + aggregate_.keys.size() + index);
}

absl::StatusOr<plan::Project> GroupScope::BindArguments(const Term& call,
                                                        const AggregateFunction& function) {
  plan::Project arguments;
  for (const Term& argument : call.arguments) {
    NES_ASSIGN_OR_RETURN(const Expression expression, BindTerm(argument, rows_));
    arguments.Add(NameAfter(expression), expression);
  }
  if (function.is_weighted) {
    if (!call.arguments.empty())
      return ErrorAt(call.location, "%1$s takes no arguments. Write %1$s().", function.name);
    if (!weight_) {
      NES_ASSIGN_OR_RETURN(weight_, At(call.location, AddWeight(window_.input)));
    }
    arguments.Add(NameAfter(*weight_), *weight_);
  }
  // Its one group may be empty, and the result is NULL then.
  if (aggregate_.IsOneGroup() && function.skips_nulls && !arguments.schema.empty())
    arguments.schema[0].nullable = true;
  if (!function.is_ordered) return arguments;
  NES_ASSIGN_OR_RETURN(const Expression time,
                       At(call.location, Expression::Call("TICKS", {window_.time})));
  arguments.Add(NameAfter(window_.time), time);
  const Expression position = Position();
  arguments.Add(NameAfter(position), position);
  return arguments;
}

std::optional<size_t> GroupScope::FindOwn(const Term& term) const {
  if (term.kind != Term::Kind::kName || term.qualifier) return std::nullopt;
  const std::vector<Name> names = NamesOf(schema());
  const size_t first = FirstVisibleColumn();
  const std::vector<size_t> matches =
      MatchName(term.identifier.name, absl::MakeSpan(names).subspan(first));
  return matches.empty() ? std::nullopt : std::optional(first + matches[0]);
}

std::optional<Expression> GroupScope::FindKey(const Expression& expression) const {
  const auto found = std::ranges::find(keys_.expressions, expression);
  if (found == keys_.expressions.end()) return std::nullopt;
  return Expression::ColumnOf(schema(), kBoundColumns + (found - keys_.expressions.begin()));
}

// One window over everything has no bounds to show.
size_t GroupScope::FirstVisibleColumn() const {
  return aggregate_.window.is_whole() ? kBoundColumns : 0;
}

Name GroupScope::NameAfter(const Expression& expression) const {
  const Schema& input = window_.input.schema();
  if (expression.kind() == Expression::Kind::kColumn) return input[expression.column()].name;
  return {.spelling = expression.ToString(input), .quoted = true};
}

// Upstream's names: BAR_SUM for SUM(bar), and _AGG_INPUT_0_SUM for the first computed argument.
Name GroupScope::DefaultName(const AggregateFunction& function,
                             const std::vector<Expression>& arguments) {
  if (arguments.empty() || function.is_weighted) return {function.name};
  if (arguments[0].kind() == Expression::Kind::kColumn) {
    return {.spelling = absl::StrCat(NameAfter(arguments[0]).Folded(), "_", function.name),
            .quoted = true};
  }
  return {absl::StrCat("_AGG_INPUT_", computed_arguments_++, "_", function.name)};
}

Expression GroupScope::Position() {
  if (!position_) position_ = AddPosition(window_.input);
  return *position_;
}

}  // namespace nes::sql
