#include "nes-common/conversion/parse_interval.h"

#include <algorithm>
#include <limits>
#include <optional>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/strip.h"

#include "nes-common/time/duration.h"

namespace nes {
namespace {

struct Amount {
  int64_t whole = 0;
  double fraction = 0;

  // Saturates.
  absl::Duration Times(absl::Duration unit) const { return (unit * whole) + (unit * fraction); }
};

absl::string_view TakeWhile(absl::string_view& text, bool (*fits)(unsigned char)) {
  const absl::string_view taken =
      text.substr(0, std::ranges::find_if_not(text, fits) - text.begin());
  text.remove_prefix(taken.size());
  return taken;
}

std::optional<Amount> TakeAmount(absl::string_view& text) {
  Amount amount;
  if (!absl::SimpleAtoi(TakeWhile(text, absl::ascii_isdigit), &amount.whole)) return std::nullopt;
  const absl::string_view from_point = text;
  if (!absl::ConsumePrefix(&text, ".")) return amount;
  const size_t digits = TakeWhile(text, absl::ascii_isdigit).size();
  if (!absl::SimpleAtod(from_point.substr(0, 1 + digits), &amount.fraction)) return std::nullopt;
  return amount;
}

// Takes the mm[:ss[.fraction]] that ends a clock reading.
std::optional<absl::Duration> TakeMinutesAndSeconds(absl::string_view& text) {
  const std::optional<Amount> minutes = TakeAmount(text);
  if (!minutes || minutes->whole > 59 || minutes->fraction != 0) return std::nullopt;
  const std::optional<Amount> seconds =
      absl::ConsumePrefix(&text, ":") ? TakeAmount(text) : Amount();
  if (!seconds || seconds->whole > 59 || !text.empty()) return std::nullopt;
  return absl::Minutes(minutes->whole) + seconds->Times(absl::Seconds(1));
}

std::optional<absl::Duration> TakePart(absl::string_view& text) {
  const std::optional<Amount> amount = TakeAmount(text);
  if (!amount) return std::nullopt;
  if (amount->fraction == 0 && absl::ConsumePrefix(&text, ":")) {
    const std::optional<absl::Duration> rest = TakeMinutesAndSeconds(text);
    return rest ? std::optional(absl::Hours(amount->whole) + *rest) : std::nullopt;
  }
  TakeWhile(text, absl::ascii_isspace);
  const absl::StatusOr<absl::Duration> unit = MakeDuration(1, TakeWhile(text, absl::ascii_isalpha));
  TakeWhile(text, absl::ascii_isspace);
  return unit.ok() ? std::optional(amount->Times(*unit)) : std::nullopt;
}

}  // namespace

bool ParseInterval(Text text, int64_t& microseconds) {
  absl::string_view rest = absl::StripAsciiWhitespace(text.view());
  const bool negative = absl::ConsumePrefix(&rest, "-");
  if (!negative) absl::ConsumePrefix(&rest, "+");
  absl::Duration total = absl::Nanoseconds(500);  // To round to the nearest microsecond.
  do {
    const std::optional<absl::Duration> part = TakePart(rest);
    if (!part) return false;
    total += *part;
  } while (!rest.empty());
  microseconds = absl::ToInt64Microseconds(negative ? -total : total);
  return total - absl::Microseconds(1) < absl::Microseconds(std::numeric_limits<int64_t>::max());
}

}  // namespace nes
