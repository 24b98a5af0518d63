#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <optional>
#include <random>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/types/span.h"

#include "nes-common/data/batch.h"
#include "nes-common/time/instant.h"
#include "nes-plan/quality/quality.h"
#include "nes-runtime/quality/budget.h"
#include "nes-runtime/quality/recent.h"
#include "nes-runtime/quality/value_profile.h"

namespace nes {

class Shedder;

// What one task has cost.
struct Expense {
  double reading_seconds = 0;  // For a source's block, up to the drops.
  double other_seconds = 0;
  uint64_t bytes_out = 0;
};

// Drops rows at the live sources of one fragment, as far as the Shedder says, and measures for it.
// Where reading is much of the cost it drops whole blocks, and otherwise single rows. Safe for
// concurrent use.
class Valve {
 public:
  struct Sifted {
    uint64_t dropped = 0;
    double weight = 1;  // How many of the sources' rows each kept one stands for.
  };

  struct Tally {
    double offered = 0;
    double kept = 0;
    double useful = 0;  // The offered rows, times the part of their utility that was kept.

    Tally& operator+=(const Tally& other);
  };

  // See Shedder::Add. `shedder` must outlive the valve. REQUIRES: the query may shed.
  Valve(Quality quality, Shedder& shedder, const std::string& link);
  Valve(const Valve&) = delete;
  Valve& operator=(const Valve&) = delete;
  ~Valve();

  const Quality& quality() const { return quality_; }

  // Whether to read a block. Pass its rows on to Sift if so, and else their number to Discard.
  bool Admits(Instant arrival, Instant now);
  void Discard(uint64_t rows, Instant now);

  // Narrows the selection. `grade` is called only if rows are dropped by value. It gives a grade
  // for each selected row, and may first deselect bad ones.
  Sifted Sift(Selection& selection,
              absl::FunctionRef<absl::Span<const ValueProfile::Grade>()> grade, Instant now);

  void NoteExpense(const Expense& expense);

  // For how long the fragment's output has been queueing, which adds to the age of its input.
  void NoteQueueing(double seconds);

  // For `status`.
  Tally recent() const;
  double KeptShare(Instant now) const;

  // The rest is for the Shedder.

  enum Resource : uint8_t { kThreads, kOutlet };

  enum class Standing : uint8_t {
    kKeepingUp,
    kSlipping,  // Not behind yet, but its rows wait longer than they did.
    kBehind,    // All through the last period.
    kStalled,   // It was behind, and has had no turn since.
  };

  void EndPeriod(Instant now);
  Standing standing() const;
  bool is_limited_by(Resource resource) const;
  Demand DemandFor(Resource resource) const;
  void Allow(Resource resource, double allowance);

 private:
  // As parts of the offered rows.
  struct Setting {
    double read = 1;
    double kept = 1;
  };

  // These fade with time.
  struct Sums {
    double rows_read = 0;
    double rows_kept = 0;
    double reading_seconds = 0;
    double other_seconds = 0;
    double bytes_out = 0;
  };

  // These need the lock.
  bool is_late() const;
  double ReadingCost() const;
  double OtherCost() const;
  Setting SettingFor(Resource resource, double allowance) const;
  double UtilityOf(Setting setting) const;
  Sifted Count(uint64_t read, uint64_t kept, double utility_kept, Instant now);

  const Quality quality_;
  Shedder& shedder_;

  mutable std::mutex mutex_;
  std::mt19937 random_;
  std::array<double, 2> allowances_ = {1, 1};  // By resource.
  Setting setting_;
  double blocks_owed_ = 0;      // Keeps the share of the blocks that are read close to the setting.
  uint64_t unrepresented_ = 0;  // Dropped rows that no kept one stands for yet.
  double queueing_ = 0;
  Instant last_block_;
  double last_age_ = 0;
  double earlier_age_ = 0;  // The last of the period before.

  Instant period_start_ = kUnknownInstant;
  uint64_t period_rows_ = 0;
  std::optional<double> least_age_;  // In this period.
  Standing standing_ = Standing::kKeepingUp;
  double rate_ = 0;
  Sums sums_;
  ValueProfile profile_;
  Recent<Tally> recent_;
};

}  // namespace nes
