#include "nes-sql/query/early_binder.h"

#include <algorithm>
#include <utility>

#include "nes-common/time/duration.h"
#include "nes-functions/aggregate/finality.h"

namespace nes::sql {
namespace {

bool AsksIfFinal(const Term& term) {
  return (term.kind == Term::Kind::kFunction && term.identifier.name.Folded() == kIsFinal) ||
         std::ranges::any_of(term.arguments, AsksIfFinal);
}

absl::Status CheckInterval(absl::string_view text) {
  const absl::Duration interval = ParseDuration(text).value();
  if (interval >= kLeastEarlyInterval && interval <= absl::Hours(24)) return absl::OkStatus();
  return InvalidInput("`report_every` must be from '10 MS' to '1 DAY'.");
}

}  // namespace

OptionDeclaration ReportEveryOption() {
  return {.name = "report_every",
          .kind = OptionKind::kDuration,
          .summary =
              "Its last aggregate also gives the changed groups of open windows, at most so "
              "often. Default: only as a window closes.",
          .check = CheckInterval};
}

Block MarkFinalRows(Block block) {
  auto* select = std::get_if<Select>(block.branches.data());
  if (select == nullptr || !select->window || block.branches.size() > 1) return block;
  const auto marks = [](const SelectItem& item) {
    return item.term && AsksIfFinal(*item.term);
  };
  if (std::ranges::any_of(select->items, marks)) return block;
  const Location location = select->location;
  select->items.push_back({.term = Term{.kind = Term::Kind::kFunction,
                                        .location = location,
                                        .identifier = {{kIsFinal}, location}},
                           .alias = Identifier{{"final"}, location},
                           .location = location});
  return block;
}

absl::StatusOr<Plan> ReportEarly(const Plan& rows, absl::Duration interval) {
  if (rows.As<plan::Project>() != nullptr || rows.As<plan::Filter>() != nullptr) {
    NES_ASSIGN_OR_RETURN(const Plan input, ReportEarly(rows.input(), interval));
    return rows.WithInputs({input});
  }
  const auto* last = rows.As<Aggregate>();
  if (last == nullptr || last->runs || last->window.is_whole() || !last->FindCall(kIsFinal)) {
    return InvalidInput(
        "`report_every` is for a query that ends in aggregates over TUMBLING or SLIDING windows of "
        "time, with no ORDER BY, LIMIT, OVER or UNION after them.");
  }
  Aggregate early = *last;
  early.early_interval = interval;
  return Plan(std::move(early), rows.inputs());
}

}  // namespace nes::sql
