#include "nes-sql/query/window_scope.h"

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"

#include "nes-functions/type_rules.h"
#include "nes-sql/query/event_time.h"

namespace nes::sql {
namespace {

// `start` and `end`
constexpr size_t kBoundColumns = 2;

std::optional<size_t> FindColumn(const Term& term, const Schema& schema) {
  if (term.kind != Term::Kind::kName || term.qualifier) return std::nullopt;
  const std::vector<size_t> matches = MatchName(term.identifier.name, NamesOf(schema));
  return matches.empty() ? std::nullopt : std::optional(matches[0]);
}

// What a key stands for. As in other SQL, it may be a select item's alias or number.
absl::StatusOr<const Term*> ExpandKey(const Term& key, const std::vector<SelectItem>& items,
                                      const Schema& input) {
  if (key.kind == Term::Kind::kBareLiteral) {
    const uint64_t index = key.value.bits - 1;
    if (key.value.type == Type::kInt64 && index < items.size()) {
      if (const std::optional<Term>& term = items[index].term) return &*term;
    }
    return ErrorAt(key.location, "GROUP BY takes columns, or the numbers of select items.");
  }
  if (key.kind != Term::Kind::kName || FindColumn(key, input)) return &key;
  for (const SelectItem& item : items) {
    if (item.term && item.alias && !MatchName(key.identifier.name, {item.alias->name}).empty()) {
      return &*item.term;
    }
  }
  return &key;
}

}  // namespace

absl::Status WindowScope::SetWindow(const WindowClause& clause) {
  time_location_ = clause.time.location;
  NES_ASSIGN_OR_RETURN(Expression time, BindTerm(clause.time, rows_));
  if (IsInteger(time.type())) {
    NES_ASSIGN_OR_RETURN(time,
                         At(time_location_, Expression::Cast(time, WidestOfKind(time.type()))));
  } else if (time.type() != Type::kTimestamp) {
    return ErrorAt(time_location_,
                   "A window's time is a TIMESTAMP or an integer in milliseconds, but this is %s. "
                   "Declare the column as one of those%s.",
                   NameOf(time.type()),
                   IsFloat(time.type()) ? ", or convert it with CAST(x AS INT64)" : "");
  }
  Window& window = aggregate_.window;
  window.time_type = IsInteger(time.type()) ? Type::kUInt64 : Type::kTimestamp;
  window.size = clause.size / window.tick();
  if (window.size == 0 || window.size * window.tick() != clause.size) {
    return ErrorAt(clause.size_location, "A window's size must be 1 %s or a multiple of it.",
                   IsInteger(time.type()) ? "MS" : "US");
  }
  input_.Add(NameAfter(time), time);
  return absl::OkStatus();
}

absl::Status WindowScope::AddKey(const Term& key, const std::vector<SelectItem>& items) {
  NES_ASSIGN_OR_RETURN(const Term* term, ExpandKey(key, items, rows_.schema()));
  if (IsAggregate(*term)) {
    return ErrorAt(key.location, "This key is an aggregate. Group by columns instead.");
  }
  // Every window groups by its bounds anyway.
  if (!FindColumn(*term, rows_.schema()) && FindColumn(*term, schema())) return absl::OkStatus();
  NES_ASSIGN_OR_RETURN(const Expression expression, BindTerm(*term, rows_));
  if (FindKey(expression)) return absl::OkStatus();
  input_.Add(NameAfter(expression), expression);
  aggregate_.keys.push_back(input_.schema.back());
  return absl::OkStatus();
}

absl::StatusOr<std::optional<Expression>> WindowScope::Resolve(const Term& term) {
  if (term.kind == Term::Kind::kName) return ResolveName(term);
  if (IsAggregate(term)) return ResolveAggregate(term);
  // It may be a computed key. If it is not valid for a row, its parts will tell why.
  const absl::StatusOr<Expression> per_row = BindTerm(term, rows_);
  return per_row.ok() ? FindKey(*per_row) : std::nullopt;
}

absl::StatusOr<Expression> WindowScope::ResolveName(const Term& term) {
  if (const auto output = FindColumn(term, output_.schema)) return output_.expressions[*output];
  const Schema columns = schema();
  const std::optional<size_t> own = FindColumn(term, columns);
  if (own && (*own < kBoundColumns || !FindColumn(term, rows_.schema()))) {
    return Expression::ColumnOf(columns, *own);
  }
  Schema visible = output_.schema;
  visible.insert(visible.end(), columns.begin(), columns.begin() + kBoundColumns);
  visible.insert(visible.end(), rows_.schema().begin(), rows_.schema().end());
  if (!term.qualifier && !FindColumn(term, visible)) {
    return RowScope(visible, std::nullopt).Resolve(term).status();  // For its suggestion.
  }
  NES_ASSIGN_OR_RETURN(const Expression column, BindTerm(term, rows_));
  if (std::optional<Expression> key = FindKey(column)) return *std::move(key);
  const std::string& name = term.identifier.name.spelling;
  if (column == input_.expressions[0]) {
    return ErrorAt(term.location,
                   "A window holds many values of `%s`. Select `start` or `end` instead.", name);
  }
  return ErrorAt(term.location,
                 "A window holds many values of `%s`. Add it to GROUP BY, or use an aggregate such "
                 "as MAX(%s).",
                 name, name);
}

absl::StatusOr<Expression> WindowScope::ResolveAggregate(const Term& term) {
  plan::Project arguments;
  for (const Term& argument : term.arguments) {
    NES_ASSIGN_OR_RETURN(const Expression expression, BindTerm(argument, rows_));
    arguments.Add(NameAfter(expression), expression);
  }
  NES_ASSIGN_OR_RETURN(
      AggregateCall call,
      At(term.location, AggregateCall::Make(term.identifier.name.spelling, arguments.schema,
                                            DefaultName(term, arguments.expressions))));
  size_t index = 0;
  while (index < arguments_.size() && (aggregate_.calls[index].function != call.function ||
                                       arguments_[index] != arguments.expressions)) {
    ++index;
  }
  if (index == arguments_.size()) {
    aggregate_.calls.push_back(std::move(call));
    arguments_.push_back(std::move(arguments.expressions));
  }
  return Expression::ColumnOf(schema(), kBoundColumns + aggregate_.keys.size() + index);
}

std::optional<Expression> WindowScope::FindKey(const Expression& expression) const {
  const auto keys = input_.expressions.begin() + 1;
  const auto found = std::find(keys, input_.expressions.end(), expression);
  if (found == input_.expressions.end()) return std::nullopt;
  return Expression::ColumnOf(schema(), kBoundColumns + (found - keys));
}

Name WindowScope::NameAfter(const Expression& expression) const {
  if (expression.kind() == Expression::Kind::kColumn) {
    return rows_.schema()[expression.column()].name;
  }
  return {.spelling = expression.ToString(rows_.schema()), .quoted = true};
}

// Upstream's names: BAR_SUM for SUM(bar), and _AGG_INPUT_0_SUM for the first computed argument.
Name WindowScope::DefaultName(const Term& call, const std::vector<Expression>& arguments) {
  const std::string function = absl::AsciiStrToUpper(call.identifier.name.spelling);
  if (arguments.empty()) return {function};
  if (arguments[0].kind() == Expression::Kind::kColumn) {
    return {.spelling = absl::StrCat(NameAfter(arguments[0]).Folded(), "_", function),
            .quoted = true};
  }
  return {absl::StrCat("_AGG_INPUT_", computed_arguments_++, "_", function)};
}

absl::StatusOr<Plan> WindowScope::Build(const Plan& input) const {
  plan::Project rows = input_;
  for (const std::vector<Expression>& arguments : arguments_) {
    for (const Expression& argument : arguments) rows.Add(NameAfter(argument), argument);
  }
  NES_ASSIGN_OR_RETURN(
      const Plan timed,
      At(time_location_, AssignEventTime(input, rows.expressions[0], aggregate_.window)));
  return Plan(aggregate_, {Plan(std::move(rows), {timed})});
}

}  // namespace nes::sql
