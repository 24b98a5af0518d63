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

namespace nes {

// For a format's Declaration.
std::vector<OptionDeclaration> WithTimeOptions(std::vector<OptionDeclaration> options);
absl::Status CheckTimeOptions(const Options& options);
absl::Status CheckTimeOptionsApply(const Options& options, const Schema& schema);

// Safe for concurrent use.
class TimestampReader {
 public:
  // REQUIRES: the options were checked in this process, so it has their time zone.
  explicit TimestampReader(const Options& options);

  // Whether ParseTimestamp does the same.
  bool is_plain() const { return !scale_ && format_.empty() && zone_ == absl::UTCTimeZone(); }

  // A local time that the clocks skip or repeat has the offset from before the change.
  bool Read(Text text, int64_t& microseconds) const;

  // What a valid field looks like, and how to read others. Without a full stop.
  const std::string& syntax() const { return syntax_; }

 private:
  bool ReadEpoch(Text text, int64_t& microseconds) const;
  bool ReadFormatted(Text text, int64_t& microseconds) const;
  bool ReadLocalIso(Text text, int64_t& microseconds) const;

  std::optional<int> scale_;  // The power of ten that takes epoch numbers to microseconds.
  std::string format_;        // As Abseil spells it.
  absl::TimeZone zone_;
  std::string syntax_;
};

}  // namespace nes
