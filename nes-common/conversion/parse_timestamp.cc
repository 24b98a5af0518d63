#include "nes-common/conversion/parse_timestamp.h"

#include <array>
#include <chrono>
#include <optional>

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
    static constexpr std::array kWeights = {100'000, 10'000, 1000, 100, 10, 1};
    if (!Skip('.')) return Microseconds(0);
    Require(AtDigit());
    int64_t fraction = 0;
    for (size_t place = 0; AtDigit(); ++place) {
      fraction += ReadDigit() * (place < kWeights.size() ? kWeights[place] : 0);
    }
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

// Eight characters that should be like `pattern`, in which a 0 stands for any digit.
class DigitPairs {
 public:
  // Where `separators` has a byte of ones, the character must be the pattern's.
  DigitPairs(uint64_t characters, const char* pattern, uint64_t separators)
      : digits_(characters ^ LoadWord(pattern)), separators_(separators) {}

  bool matches() const {
    return (digits_ & separators_) == 0 && number_internal::AreDigits(digits_);
  }

  // The number of two digits that begins there.
  int At(int position) const {
    return static_cast<int>((((digits_ * 10) + (digits_ >> 8)) >> (8 * position)) & 0xFF);
  }

 private:
  uint64_t digits_;
  uint64_t separators_;
};

// The spelling that nearly all devices use, up to its seconds, a word at a time.
constexpr size_t kUsualSize = sizeof("2026-03-01T10:00:00") - 1;

std::optional<seconds> ReadUsualStart(const char* text) {
  constexpr uint64_t kThirdAndSixth = 0x0000FF0000FF0000;
  const DigitPairs century(LoadWord(text), "0000-00-", 0);
  const DigitPairs day(LoadWord(text + 2), "00-00-00", kThirdAndSixth);
  const DigitPairs clock(LoadWord(text + 11), "00:00:00", kThirdAndSixth);
  if (!century.matches() || !day.matches() || !clock.matches()) return std::nullopt;
  const auto date = std::chrono::year((100 * century.At(0)) + day.At(0)) / day.At(3) / day.At(6);
  const bool is_valid = date.ok() && (text[10] == 'T' || text[10] == ' ') && clock.At(0) < 24 &&
                        clock.At(3) < 60 && clock.At(6) < 60;
  if (!is_valid) return std::nullopt;
  return std::chrono::sys_days(date).time_since_epoch() + hours(clock.At(0)) +
         minutes(clock.At(3)) + seconds(clock.At(6));
}

[[gnu::flatten]] bool ParseUsual(Text text, int64_t& microseconds) {
  const std::optional<seconds> start =
      text.size < kUsualSize ? std::nullopt : ReadUsualStart(text.data);
  if (!start) return false;
  Scanner rest({text.data + kUsualSize, text.size - kUsualSize});
  const Microseconds local = *start + rest.ReadFraction();
  microseconds = (local - rest.ReadZoneOffset()).count();
  return rest.matched();
}

}  // namespace

bool ParseTimestamp(Text text, int64_t& microseconds) {
  if (ParseUsual(text, microseconds)) return true;
  Scanner scanner(absl::StripAsciiWhitespace(text.view()));
  Microseconds time = scanner.ReadDate();
  if (!scanner.done()) {
    time += scanner.ReadTimeOfDay();
    time -= scanner.ReadZoneOffset();
  }
  microseconds = time.count();
  return scanner.matched();
}

}  // namespace nes
