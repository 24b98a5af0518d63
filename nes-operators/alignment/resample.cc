#include "nes-operators/alignment/resample.h"

#include <algorithm>
#include <cmath>
#include <deque>

#include "absl/container/btree_map.h"

#include "nes-common/status.h"
#include "nes-operators/alignment/latest_rows.h"
#include "nes-operators/ordered/ordered_stage.h"

namespace nes {
namespace {

using Fill = plan::Resample::Fill;

// More is taken for a wrong time, such as that of a clock that has yet to be set.
constexpr Ticks kMostRowsInGap = 10'000'000;

Schema WithoutLast(Schema schema) {
  schema.pop_back();
  return schema;
}

class ResampleLogic final : public OrderedLogic {
 public:
  ResampleLogic(const plan::Resample& resample, const Schema& input)
      : resample_(resample), readings_(WithoutLast(resample.Output(input)), resample.order) {}

  absl::Status Process(const Batch& rows, const Emitter& output) override {
    readings_.Tidy(kStartOfTime, output.arena);
    backlog_from_ = awaited_.empty() ? kEndOfTime : awaited_.begin()->first;
    for (uint32_t row = readings_.Append(rows); row < readings_.batch().size; ++row)
      NES_RETURN_IF_ERROR(Take(row, std::exchange(readings_.LatestLike(row), row)));
    return absl::OkStatus();
  }

  bool has_backlog() const override { return !backlog_.empty(); }

  absl::Status WorkOff(const Emitter& output) override {
    points_.clear();
    while (!backlog_.empty() && points_.size() < kBatchRows) {
      Stretch& stretch = backlog_.front();
      points_.push_back(stretch.next);
      stretch.next.time += resample_.step;
      if (stretch.next.time >= stretch.end) backlog_.pop_front();
    }
    return output.Emit(MakeRows(output.arena));
  }

  // A key that falls silent holds time back, since its next reading will fill the gap. On a live
  // source it does so only for as long as those rows could have values.
  Ticks Promise(Ticks time, bool is_live) const override {
    Ticks least = awaited_.empty() ? time : std::min(time, awaited_.begin()->first);
    if (has_backlog()) least = std::min(least, backlog_from_);
    if (!is_live || !resample_.longest_gap || time == kStartOfTime) return least;
    return std::max(least, time - *resample_.longest_gap);
  }

  void Save(StateWriter& writer) const override { readings_.Save(writer); }

  void Restore(StateReader& reader) override {
    readings_.Restore(reader, [&](uint32_t row) { ++awaited_[GridAfter(readings_.TimeOf(row))]; });
  }

 private:
  // A time on the grid between two readings, which are the same one if it lies there.
  struct Point {
    Ticks time;
    uint32_t before;
    uint32_t after;
  };

  struct Stretch {
    Point next;
    Ticks end;
  };

  Ticks GridAfter(Ticks time) const {
    const Ticks step = resample_.step;
    return time - (((time % step) + step) % step) + step;
  }

  absl::Status Take(uint32_t row, uint32_t previous) {
    const Ticks time = readings_.TimeOf(row);
    const Ticks next = GridAfter(time);
    if (previous != LatestRows::kNone) {
      const Ticks first = GridAfter(readings_.TimeOf(previous));
      if (first == next) return absl::OkStatus();
      if ((time - first) / resample_.step > kMostRowsInGap) return RefuseGap(previous, row);
      if (first < time) backlog_.push_back({{first, previous, row}, time});
      if (--awaited_[first] == 0) awaited_.erase(first);
    }
    ++awaited_[next];
    if (next - resample_.step == time) backlog_.push_back({{time, row, row}, next});
    return absl::OkStatus();
  }

  absl::Status RefuseGap(uint32_t before, uint32_t after) const {
    return InvalidInput(
        "RESAMPLE would make more than %d rows between the readings at %s and %s. Filter out a "
        "wrong time first, or take a longer step.",
        kMostRowsInGap, resample_.window.Print(readings_.TimeOf(before)),
        resample_.window.Print(readings_.TimeOf(after)));
  }

  // The reading whose values a point takes.
  uint32_t OriginOf(const Point& point) const {
    const Ticks since = point.time - readings_.TimeOf(point.before);
    const Ticks until = readings_.TimeOf(point.after) - point.time;
    if (since + until > resample_.longest_gap.value_or(kEndOfTime)) return LatestRows::kNone;
    return resample_.fill == Fill::kNearest && until < since ? point.after : point.before;
  }

  Batch MakeRows(Arena& arena) const {
    const Schema& schema = readings_.schema();
    const size_t size = points_.size();
    const Selection befores{arena.Allocate<uint32_t>(size), size};
    const Selection origins{arena.Allocate<uint32_t>(size), size};
    std::ranges::transform(points_, befores.rows, &Point::before);
    std::ranges::transform(points_, origins.rows, std::bind_front(&ResampleLogic::OriginOf, this));

    const Batch rows = AllocateColumnList(schema.size() + 1, size, arena);
    for (size_t column = 0; column < schema.size(); ++column) {
      const bool is_value = resample_.IsValue(column);
      const ColumnData& values = readings_.batch().columns[column];
      rows.columns[column] = Gather(schema[column], values, is_value ? origins : befores, arena);
      if (is_value && resample_.fill == Fill::kLinear && schema[column].type == Type::kFloat64)
        Interpolate(values, rows.columns[column]);
    }
    std::ranges::transform(points_, rows.columns[resample_.order.time_column].As<Ticks>(),
                           &Point::time);
    rows.columns.back() = AllocateColumn({.type = Type::kBoolean}, size, arena);
    std::ranges::transform(points_, rows.columns.back().As<uint8_t>(),
                           [](const Point& point) { return point.before != point.after; });
    return rows;
  }

  // `made` has the earlier reading's values so far.
  void Interpolate(const ColumnData& values, const ColumnData& made) const {
    for (size_t row = 0; row < points_.size(); ++row) {
      const auto [time, before, after] = points_[row];
      if (before == after) continue;
      if (values.IsNull(after)) made.SetNull(row);
      const Ticks start = readings_.TimeOf(before);
      const double share =
          static_cast<double>(time - start) / static_cast<double>(readings_.TimeOf(after) - start);
      const double from = values.As<double>()[before];
      const double to = values.As<double>()[after];
      made.As<double>()[row] = from == to ? from : std::lerp(from, to, share);
    }
  }

  const plan::Resample resample_;
  LatestRows readings_;
  absl::btree_map<Ticks, size_t> awaited_;  // How many keys have their next row at each time.
  std::deque<Stretch> backlog_;
  Ticks backlog_from_ = kEndOfTime;  // What was awaited before the backlog came about.
  std::vector<Point> points_;
};

}  // namespace

std::unique_ptr<Operator> MakeResample(const plan::Resample& resample, const Schema& input,
                                       const OperatorContext& context) {
  return MakeOrderedStage(OrderedBy(resample.order, resample.window, input),
                          std::make_unique<ResampleLogic>(resample, input), context);
}

}  // namespace nes
