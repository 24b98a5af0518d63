#include "nes-sql/tables/monitoring_select.h"

#include <algorithm>

#include "absl/strings/match.h"

#include "nes-sql/binder/term_binder.h"
#include "nes-sql/query/block_binder.h"

namespace nes::sql {
namespace {

bool GivesCursor(const SelectItem& item) {
  if (!item.term) return true;
  return !item.alias && item.term->kind == Term::Kind::kName &&
         absl::EqualsIgnoreCase(item.term->identifier.name.spelling, InsertsClause::kCursor);
}

}  // namespace

bool IsMonitoringSelect(const Block& block) {
  const auto* select = std::get_if<Select>(&block.branches.front());
  const auto* inserts =
      select == nullptr ? nullptr : std::get_if<InsertsClause>(&select->from.content);
  return inserts != nullptr && inserts->is_monitored && block.branches.size() == 1 &&
         block.with.empty() && block.ordering.keys.empty() && block.ordering.offset == 0 &&
         !select->is_distinct && select->group_by.empty() && !select->window && !select->having;
}

absl::StatusOr<BoundBlock> BindMonitoringSelect(Block block, Relations relations) {
  auto& select = std::get<Select>(block.branches.front());
  absl::Status keeps_no_rows =
      ErrorAt(select.location, "A monitoring select takes no aggregate and no OVER. Use ISTREAM.");
  const auto aggregates = [](const SelectItem& item) {
    return item.term && IsAggregate(*item.term);
  };
  if (std::ranges::any_of(select.items, aggregates)) return keeps_no_rows;
  if (std::ranges::none_of(select.items, GivesCursor)) {
    const Term cursor{.location = select.location,
                      .identifier = {{InsertsClause::kCursor}, select.location}};
    select.items.push_back(
        {.term = cursor, .text = InsertsClause::kCursor, .location = select.location});
  }
  const uint64_t most = std::exchange(block.ordering.limit, std::nullopt).value_or(UINT64_MAX);
  relations.may_monitor = true;
  NES_ASSIGN_OR_RETURN(BoundBlock bound, BindBlock(block, relations));

  bool keeps_rows = false;
  bound.plan.ForEach([&](const Plan& step) { keeps_rows |= step.is_stateful(); });
  if (keeps_rows) return keeps_no_rows;
  bound.plan = Plan(plan::Limit{.end = most, .ends_after_any = true}, {bound.plan});
  return bound;
}

}  // namespace nes::sql
