#include "nes-common/conversion/parse_timestamp.h"

#include <algorithm>
#include <bit>
#include <chrono>

#include "absl/strings/ascii.h"

#include "nes-common/conversion/parse_number.h"

namespace nes {
namespace {

using std::chrono::hours;
using std::chrono::minutes;
using std::chrono::seconds;
using Microseconds = std::chrono::microseconds;

// Reads from left to right. After the first mismatch its results are meaningless but harmless.
class Scanner {
 public:
  explicit Scanner(absl::string_view text) : text_(text) {}

  bool done() const { return text_.empty(); }
  bool matched() const { return matched_ && done(); }

  Microseconds ReadDate() {
    const std::chrono::year year(ReadNumber(4, 9999));
    Require(Skip('-'));
    const std::chrono::month month(ReadNumber(2, 12));
    Require(Skip('-'));
    const std::chrono::year_month_day date = year / month / ReadNumber(2, 31);
    Require(date.ok());
    return matched_ ? std::chrono::sys_days(date).time_since_epoch() : Microseconds(0);
  }

  Microseconds ReadTimeOfDay() {
    Require(Skip('T') || Skip(' ') || Skip('t'));
    Microseconds time = hours(ReadNumber(2, 23));
    Require(Skip(':'));
    time += minutes(ReadNumber(2, 59));
    if (!Skip(':')) return time;
    time += seconds(ReadNumber(2, 60));  // A leap second counts as the second after it.
    return time + ReadFraction();
  }

  // If there is one.
  Microseconds ReadFraction() {
    if (!Skip('.')) return Microseconds(0);
    Require(AtDigit());
    int64_t fraction = 0;
    for (int64_t weight = 100'000; AtDigit(); weight /= 10) fraction += weight * ReadDigit();
    return Microseconds(fraction);
  }

  minutes ReadZoneOffset() {
    Skip(' ');
    if (done() || Skip('Z') || Skip('z')) return minutes(0);
    const bool west = Skip('-');
    Require(west || Skip('+'));
    minutes offset = hours(ReadNumber(2, 23));
    if (Skip(':') || !done()) offset += minutes(ReadNumber(2, 59));
    return west ? -offset : offset;
  }

 private:
  void Require(bool condition) { matched_ = matched_ && condition; }

  bool AtDigit() const { return !done() && text_[0] >= '0' && text_[0] <= '9'; }

  bool Skip(char expected) {
    if (done() || text_[0] != expected) return false;
    text_.remove_prefix(1);
    return true;
  }

  int ReadDigit() {
    if (!AtDigit()) {
      matched_ = false;
      return 0;
    }
    const int digit = text_[0] - '0';
    text_.remove_prefix(1);
    return digit;
  }

  int ReadNumber(int digits, int largest) {
    int number = 0;
    for (int index = 0; index < digits; ++index) number = number * 10 + ReadDigit();
    Require(number <= largest);
    return number;
  }

  absl::string_view text_;
  bool matched_ = true;
};

// The spelling that nearly all devices use, which is read a word at a time.
constexpr size_t kDateSize = sizeof("2026-03-01") - 1;
constexpr size_t kUsualSize = sizeof("2026-03-01T10:00:00") - 1;

bool ReadUsualClock(const char* text, Microseconds& time) {
  constexpr uint64_t kColons = 0x0000FF0000FF0000;
  const uint64_t digits = LoadWord(text) ^ LoadWord("00:00:00");
  const uint64_t pairs = (digits * 10) + (digits >> 8);
  const auto pair_at = [&](int position) {
    return static_cast<uint8_t>(pairs >> (8 * position));
  };
  time = hours(pair_at(0)) + minutes(pair_at(3)) + seconds(pair_at(6));
  return (digits & kColons) == 0 && number_internal::AreDigits(digits) && pair_at(0) < 24 &&
         pair_at(3) < 60 && pair_at(6) < 60;
}

// Takes a point and its digits off the padded `rest`, if it begins with those.
Microseconds TakeFraction(absl::string_view& rest) {
  using number_internal::EachByte;
  constexpr size_t kPlaces = 6;
  if (rest.empty() || rest[0] != '.') return Microseconds(0);
  const uint64_t digits = LoadWord(rest.data() + 1) ^ EachByte('0');
  const uint64_t others = ((digits + EachByte(0x76)) | digits) & EachByte(0x80);
  const size_t count = std::min<size_t>({std::countr_zero(others) / 8U, rest.size() - 1, kPlaces});
  if (count == 0) return Microseconds(0);
  rest.remove_prefix(1 + count);
  while (!rest.empty() && absl::ascii_isdigit(rest[0])) rest.remove_prefix(1);
  const uint64_t kept = digits & ((uint64_t{1} << (8 * count)) - 1);
  return Microseconds(number_internal::JoinDigits(kept << (8 * (8 - kPlaces))));
}

}  // namespace

bool ParseTimestamp(Text text, int64_t& microseconds) {
  Scanner scanner(absl::StripAsciiWhitespace(text.view()));
  Microseconds time = scanner.ReadDate();
  if (!scanner.done()) {
    time += scanner.ReadTimeOfDay();
    time -= scanner.ReadZoneOffset();
  }
  microseconds = time.count();
  return scanner.matched();
}

bool TimestampParser::operator()(Text text, int64_t& microseconds) {
  return ReadUsual(text, microseconds) || ParseTimestamp(text, microseconds);
}

bool TimestampParser::ReadUsual(Text text, int64_t& microseconds) {
  if (text.size < kUsualSize) return false;
  const bool is_known = LoadWord(text.data) == date_start_ && LoadWord(text.data + 3) == date_end_;
  if (!is_known && !Remember(text.data)) return false;
  Microseconds time;
  if (!ReadUsualClock(text.data + kDateSize + 1, time)) return false;
  absl::string_view rest(text.data + kUsualSize, text.size - kUsualSize);
  microseconds = midnight_ + (time + TakeFraction(rest)).count();
  if (rest.empty() || (rest.size() == 1 && rest[0] == 'Z')) return true;
  Scanner zone(rest);
  microseconds -= Microseconds(zone.ReadZoneOffset()).count();
  return zone.matched();
}

bool TimestampParser::Remember(const char* date) {
  Scanner scanner({date, kDateSize});
  const Microseconds midnight = scanner.ReadDate();
  if (!scanner.matched() || (date[kDateSize] != 'T' && date[kDateSize] != ' ')) return false;
  date_start_ = LoadWord(date);
  date_end_ = LoadWord(date + 3);
  midnight_ = midnight.count();
  return true;
}

}  // namespace nes
