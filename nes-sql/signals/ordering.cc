#include "nes-sql/signals/ordering.h"

#include "nes-common/time/duration.h"
#include "nes-sql/time/event_time.h"
#include "nes-sql/time/provenance.h"

namespace nes::sql {

absl::StatusOr<plan::KeyedOrder> PutInOrder(Plan& rows, const Expression& time,
                                            absl::Span<const Expression> keys,
                                            const Window& window) {
  NES_ASSIGN_OR_RETURN(rows, AssignEventTime(rows, time, window));
  plan::KeyedOrder order{.position_column = AddPosition(rows).column()};
  plan::Project project = plan::Project::Keeping(rows.schema());
  order.time_column = project.Provide(time, rows.schema());
  for (const Expression& key : keys)
    order.key_columns.push_back(project.Provide(key, rows.schema()));
  rows = Plan(std::move(project), {rows});
  return order;
}

absl::StatusOr<Ticks> BindLength(const Length& length, const Window& window,
                                 absl::string_view clause, Ticks least) {
  const Ticks ticks = length.duration / window.tick();
  if (length.rows || !plan::IsLength(ticks))
    return ErrorAt(length.location, "%s takes a length of time, such as 10 SEC.", clause);
  if (ticks >= least && ticks * window.tick() == length.duration) return ticks;
  return ErrorAt(length.location, "%s takes %s or a multiple of it, as the times have.", clause,
                 DescribeDuration(window.tick()));
}

}  // namespace nes::sql
