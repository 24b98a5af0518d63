#include "tests/unit/quality/simulated_worker.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

namespace nes::test {
namespace {

constexpr double kTick = 0.001;

}  // namespace

SimulatedWorker::Query& SimulatedWorker::Add(Options::Values quality, Query traffic) {
  traffic.valve =
      std::make_unique<Valve>(Quality::Make(std::move(quality)).value(), shedder_, "cloud");
  return queries_.emplace_back(std::move(traffic));
}

void SimulatedWorker::Run(double seconds) {
  for (Query& query : queries_)
    query.offered = query.kept = query.value_kept = query.worst_delay = 0;
  for (const double end = seconds_ + seconds; seconds_ < end;) {
    Arrive();
    const bool is_link_free = link_free_at_ <= seconds_;
    bool has_worked = false;
    for (Query& query : queries_) {
      if (query.blocks.empty() || !is_link_free) continue;
      Process(query);
      has_worked = true;
    }
    if (has_worked) continue;
    const double next = is_link_free ? arrived_until_ : link_free_at_;
    idle_seconds_ += next - std::exchange(seconds_, next);
  }
}

void SimulatedWorker::Arrive() {
  while (arrived_until_ <= seconds_) {
    for (Query& query : queries_) {
      if (query.rate > 0)
        query.blocks.emplace_back(arrived_until_, std::lround(query.rate * kTick));
    }
    arrived_until_ += kTick;
  }
}

void SimulatedWorker::Process(Query& query) {
  const auto [arrival, rows] = query.blocks.front();
  query.blocks.pop_front();
  query.rows_in += rows;
  query.offered += static_cast<double>(rows);
  query.worst_delay = std::max(query.worst_delay, seconds_ - arrival);
  if (!query.valve->Admits(SecondsAfter(now(), arrival - seconds_), now())) {
    query.valve->Discard(rows, now());
    query.shed += rows;
    return;
  }
  std::vector<ValueProfile::Grade> grades(rows);
  for (auto& grade : grades)
    grade = ValueProfile::GradeOf(std::uniform_real_distribution()(random_));
  Arena arena;
  Selection selection = SelectAll(rows, arena);
  const Valve::Sifted sifted =
      query.valve->Sift(selection, [&] { return absl::MakeConstSpan(grades); }, now());
  const auto kept = static_cast<double>(selection.size);
  query.shed += sifted.dropped;
  query.processed += selection.size;
  query.weights += kept * sifted.weight;
  query.kept += kept;
  for (const uint32_t row : selection) query.value_kept += grades[row] / 100.0;
  const Expense expense{.reading_seconds = static_cast<double>(rows) * query.reading_cost,
                        .other_seconds = kept * query.other_cost,
                        .bytes_out = static_cast<uint64_t>(kept * query.bytes)};
  query.valve->NoteExpense(expense);
  link_free_at_ = std::max(link_free_at_, seconds_) + (kept * query.bytes / link_bytes_per_second);
  seconds_ += expense.reading_seconds + expense.other_seconds;
}

}  // namespace nes::test
