// How a source's TIMESTAMP fields are spelled: the options time_unit, time_format and time_zone.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/time/time.h"

#include "nes-common/data/schema.h"
#include "nes-common/data/text.h"
#include "nes-common/options.h"
#include "nes-connectors/text/values/local_time.h"

namespace nes {

// For a format's Declaration.
std::vector<OptionDeclaration> WithTimeOptions(std::vector<OptionDeclaration> options);
absl::Status CheckTimeOptions(const Options& options);
absl::Status CheckTimeOptionsApply(const Options& options, const Schema& schema);

// The unit in which `text` would be a time between 1990 and 2100, as time_unit spells it.
std::optional<absl::string_view> GuessTimeUnit(absl::string_view text);

// Without time_unit or time_format it reads whatever can mean only one time: ISO 8601, what
// ScanLocalTime takes, and numbers whose unit can be guessed. Safe for concurrent use.
class TimestampReader {
 public:
  // REQUIRES: the options were checked in this process, so it has their time zone.
  explicit TimestampReader(const Options& options);

  // Whether it reads what ParseTimestamp does in the same way.
  bool is_plain() const { return guesses() && zone_ == absl::UTCTimeZone(); }
  bool has_format() const { return !format_.empty(); }
  bool guesses() const { return !scale_ && format_.empty(); }

  // A local time that the clocks skip or repeat has the offset from before the change.
  bool Read(Text text, std::optional<DateOrder> order, int64_t& microseconds) const;

  // If Read failed only for want of knowing which spelling `text` has: two that it might have.
  std::optional<std::string> DescribeAmbiguity(Text text, std::optional<DateOrder> order) const;

  // What a valid field looks like, and how to read others. Without a full stop.
  const std::string& syntax() const { return syntax_; }

 private:
  bool ReadFormatted(Text text, int64_t& microseconds) const;
  bool ReadAny(Text text, std::optional<DateOrder> order, int64_t& microseconds) const;

  std::optional<int> scale_;  // The power of ten that takes epoch numbers to microseconds.
  std::string format_;        // As Abseil spells it.
  absl::TimeZone zone_;
  std::string syntax_;
};

// The time_format that reads `text` in that order. REQUIRES: it begins with a date in digits.
std::string TimeFormatFor(absl::string_view text, DateOrder order);

}  // namespace nes
