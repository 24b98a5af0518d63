#include "nes-runtime/quality/valve.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "nes-runtime/quality/shedder.h"

namespace nes {
namespace {

using Grade = ValueProfile::Grade;

// Leaves the rest of the goal for catching up.
constexpr double kBehindAtPartOfGoal = 0.25;

constexpr double kQueueAtPartOfGoal = 0.02;
constexpr double kSlowestFall = 0.97;  // Of the rate, in a period.

// Some rows must pass, or nothing could be measured.
constexpr double kLeastShare = 0.001;

// The most of its time that a query spends on reading rows that it then drops. Single rows are a
// better sample than blocks, and values are known only once they are read.
constexpr double kRandomWaste = 0.1;
constexpr double kSemanticWaste = 0.5;

// So that a query that sends next to nothing can be limited too.
constexpr double kLeastBytesPerRow = 0.001;

constexpr double kHalfLifeSeconds = 0.5;
constexpr double kQuietSeconds = 1;

double Ratio(double part, double whole) { return whole > 0 ? part / whole : 0; }

// Without grades, all rows have the lowest.
void KeepAbove(ValueProfile::Cutoff cutoff, absl::Span<const Grade> grades, uint32_t seed,
               Selection& selection) {
  std::minstd_rand random(seed);
  const auto lucky = static_cast<uint32_t>(cutoff.chance * std::minstd_rand::max());
  size_t kept = 0;
  for (size_t index = 0; index < selection.size; ++index) {
    const Grade grade = grades.empty() ? 0 : grades[index];
    selection.rows[kept] = selection.rows[index];
    kept += grade > cutoff.grade || (grade == cutoff.grade && random() <= lucky) ? 1 : 0;
  }
  selection.size = kept;
}

}  // namespace

Valve::Tally& Valve::Tally::operator+=(const Tally& other) {
  offered += other.offered;
  kept += other.kept;
  useful += other.useful;
  return *this;
}

// NOLINTNEXTLINE(bugprone-random-generator-seed): drops need not be unpredictable.
Valve::Valve(Quality quality, Shedder& shedder, const std::string& link)
    : quality_(std::move(quality)), shedder_(shedder) {
  shedder_.Add(*this, link);
}

Valve::~Valve() { shedder_.Remove(*this); }

// The review comes in between, so that a block after a long silence finds the valve open again.
bool Valve::Admits(Instant arrival, Instant now) {
  std::unique_lock lock(mutex_);
  const double age = SecondsBetween(arrival, now) + queueing_;
  least_age_ = std::min(least_age_.value_or(age), age);
  last_age_ = age;
  period_start_ = std::min(period_start_, now);
  last_block_ = now;
  lock.unlock();
  shedder_.ReviewIfDue(now);
  lock.lock();
  if (setting_.read == 1) return true;
  blocks_owed_ += setting_.read;
  const bool is_admitted = blocks_owed_ > std::uniform_real_distribution()(random_);
  if (is_admitted) blocks_owed_ -= 1;
  return is_admitted;
}

void Valve::Discard(uint64_t rows, Instant now) {
  const std::scoped_lock lock(mutex_);
  period_rows_ += rows;
  unrepresented_ += rows;
  recent_.At(now).offered += static_cast<double>(rows);
}

Valve::Sifted Valve::Sift(Selection& selection, absl::FunctionRef<absl::Span<const Grade>()> grade,
                          Instant now) {
  std::unique_lock lock(mutex_);
  ValueProfile::Cutoff cutoff{.chance = setting_.kept / setting_.read};
  if (cutoff.chance >= 1) return Count(selection.size, selection.size, 1, now);
  const uint32_t seed = random_();
  lock.unlock();
  absl::Span<const Grade> grades;
  ValueProfile own;
  if (!quality_.value.empty()) {
    grades = grade();
    for (const Grade one : grades) own.Add(one);
    const std::scoped_lock profile_lock(mutex_);
    profile_.Add(own);
    cutoff = profile_.CutoffFor(cutoff.chance);
  }
  const size_t read = selection.size;
  KeepAbove(cutoff, grades, seed, selection);
  const double utility_kept = own.UtilityKeptBy(cutoff);
  lock.lock();
  return Count(read, selection.size, utility_kept, now);
}

Valve::Sifted Valve::Count(uint64_t read, uint64_t kept, double utility_kept, Instant now) {
  const Tally tally{.offered = static_cast<double>(read),
                    .kept = static_cast<double>(kept),
                    .useful = static_cast<double>(read) * utility_kept};
  recent_.At(now) += tally;
  period_rows_ += read;
  sums_.rows_read += tally.offered;
  sums_.rows_kept += tally.kept;
  unrepresented_ += read - kept;
  if (kept == 0) return {.dropped = read};
  const auto represented = static_cast<double>(kept + std::exchange(unrepresented_, 0));
  return {.dropped = read - kept, .weight = represented / tally.kept};
}

void Valve::NoteExpense(const Expense& expense) {
  const std::scoped_lock lock(mutex_);
  sums_.reading_seconds += expense.reading_seconds;
  sums_.other_seconds += expense.other_seconds;
  sums_.bytes_out += static_cast<double>(expense.bytes_out);
}

void Valve::NoteQueueing(double seconds) {
  const std::scoped_lock lock(mutex_);
  queueing_ = seconds;
}

Valve::Tally Valve::recent() const {
  const std::scoped_lock lock(mutex_);
  return recent_.Total();
}

double Valve::KeptShare(Instant now) const {
  const std::scoped_lock lock(mutex_);
  const bool is_quiet = SecondsBetween(last_block_, now) > kQuietSeconds;
  return is_quiet && !is_late() ? 1 : setting_.kept;
}

// The least age shows a queue that stands, and passes over a burst.
void Valve::EndPeriod(Instant now) {
  const std::scoped_lock lock(mutex_);
  if (period_start_ >= now) return;
  if (!least_age_ && is_late()) {
    standing_ = Standing::kStalled;
    return;
  }
  if (!least_age_ && SecondsBetween(last_block_, now) < kQuietSeconds) return;
  const double age = std::exchange(least_age_, std::nullopt).value_or(0);
  const double seconds = SecondsBetween(std::exchange(period_start_, now), now);
  const double taken = static_cast<double>(std::exchange(period_rows_, 0)) / seconds;
  // With rows waiting, fewer may have been taken only because more were kept.
  const bool has_queue = taken > 0 && last_age_ > kQueueAtPartOfGoal * quality_.LatencyGoal();
  rate_ = has_queue ? std::max(taken, kSlowestFall * rate_) : taken;
  const bool has_grown = last_age_ > std::exchange(earlier_age_, last_age_);
  standing_ = has_queue && has_grown ? Standing::kSlipping : Standing::kKeepingUp;
  if (age > kBehindAtPartOfGoal * quality_.LatencyGoal()) standing_ = Standing::kBehind;
  if (rate_ == 0) return;
  const double fading = std::exp2(-std::min(seconds / kHalfLifeSeconds, 1.0));
  for (double* sum : {&sums_.rows_read, &sums_.rows_kept, &sums_.reading_seconds,
                      &sums_.other_seconds, &sums_.bytes_out})
    *sum *= fading;
  profile_.Scale(fading);
}

Valve::Standing Valve::standing() const {
  const std::scoped_lock lock(mutex_);
  return standing_;
}

bool Valve::is_limited_by(Resource resource) const {
  const std::scoped_lock lock(mutex_);
  return allowances_[resource] < 1;
}

bool Valve::is_late() const {
  return standing_ == Standing::kBehind || standing_ == Standing::kStalled;
}

double Valve::ReadingCost() const { return Ratio(sums_.reading_seconds, sums_.rows_read); }
double Valve::OtherCost() const { return Ratio(sums_.other_seconds, sums_.rows_kept); }

Demand Valve::DemandFor(Resource resource) const {
  const std::scoped_lock lock(mutex_);
  const double cost = resource == kThreads
                          ? ReadingCost() + OtherCost()
                          : Ratio(sums_.bytes_out, sums_.rows_kept) + kLeastBytesPerRow;
  Demand demand{.cost = rate_ * cost,
                .least = std::max(quality_.LeastShare(), kLeastShare),
                .allowance = resource == kThreads ? allowances_[kThreads] : setting_.kept};
  for (size_t step = 0; step <= Demand::kSteps; ++step) {
    demand.utility[step] =
        quality_.priority * UtilityOf(SettingFor(resource, demand.AllowanceAt(step)));
  }
  return demand;
}

// It reads every block unless that wastes too much of the allowance.
Valve::Setting Valve::SettingFor(Resource resource, double allowance) const {
  const double reading = Ratio(ReadingCost(), ReadingCost() + OtherCost());  // Of the whole cost.
  if (resource == kOutlet || allowance >= 1 || reading == 0) return {.kept = allowance};
  const double waste = quality_.value.empty() ? kRandomWaste : kSemanticWaste;
  const double kept = std::max(
      {Ratio(allowance - reading, 1 - reading), (1 - waste) * allowance, quality_.LeastShare()});
  return {.read = std::clamp((allowance - (kept * (1 - reading))) / reading, kept, 1.0),
          .kept = kept};
}

double Valve::UtilityOf(Setting setting) const {
  const double by_share = quality_.share.At(setting.kept);
  if (quality_.value.empty()) return by_share;
  if (profile_.empty()) return by_share * setting.kept;
  return by_share * setting.read *
         profile_.UtilityKeptBy(profile_.CutoffFor(setting.kept / setting.read));
}

void Valve::Allow(Resource resource, double allowance) {
  const std::scoped_lock lock(mutex_);
  allowances_[resource] = allowance;
  setting_ = SettingFor(kThreads, allowances_[kThreads]);
  setting_.kept = std::min(setting_.kept, allowances_[kOutlet]);
}

}  // namespace nes
