#include "nes-sql/patterns/previous_rows.h"

#include "nes-sql/tree/term_parts.h"

namespace nes::sql {
namespace {

bool IsCount(const Constant& value) {
  return IsInteger(value.type) && static_cast<int64_t>(value.bits) >= 0;
}

}  // namespace

absl::Status RewritePrev(const PatternCore& core, Term& term, std::vector<Term>& calls) {
  if (term.over != nullptr || Calls(term, "LAG"))
    return ErrorAt(term.location,
                   "A pattern has no OVER. Use PREV(x), or compute this in a subquery.");
  if (Calls(term, "NEXT"))
    return ErrorAt(
        term.location,
        "A pattern cannot look ahead. Add a variable for the next row, and use PREV there.");
  if (Calls(term, "CLASSIFIER") || Calls(term, "MATCH_NUMBER"))
    return ErrorAt(term.location,
                   "A pattern has no CLASSIFIER or MATCH_NUMBER. COUNT(A.*) tells whether A took "
                   "part, and FIRST(ts) tells matches apart.");
  const size_t calls_before = calls.size();
  for (Term& argument : term.arguments) NES_RETURN_IF_ERROR(RewritePrev(core, argument, calls));
  if (!Calls(term, "PREV")) return absl::OkStatus();
  const size_t count = term.arguments.size();
  if (count == 0 || count > 2 || calls.size() > calls_before ||
      (count == 2 && !IsCount(term.arguments[1].value)))
    return ErrorAt(term.location, "Write PREV(x), or PREV(x, 2) to go back further.");
  if (!core.time)
    return ErrorAt(term.location, "PREV needs the rows' own time. Add `ORDER BY ts`.");

  Term call = term;
  call.identifier.name = {"LAG"};
  call.over = std::make_shared<const OverClause>(core.keys, *core.time);
  // The row before the first of A is what the first of A has as the row before.
  const Term& argument = term.arguments[0];
  const bool navigates =
      (Calls(argument, "FIRST") || Calls(argument, "LAST")) && !argument.arguments.empty();
  if (navigates) {
    call.arguments[0] = argument.arguments[0];
    term = Term(argument);
  }
  (navigates ? term.arguments[0] : term) = calls.emplace_back(std::move(call));
  return absl::OkStatus();
}

}  // namespace nes::sql
