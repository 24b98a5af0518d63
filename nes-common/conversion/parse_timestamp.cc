#include "nes-common/conversion/parse_timestamp.h"

#include <chrono>

#include "absl/strings/ascii.h"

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
    return Skip('.') ? time + ReadFraction() : time;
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

  Microseconds ReadFraction() {
    Require(AtDigit());
    int64_t fraction = 0;
    for (int64_t weight = 100'000; AtDigit(); weight /= 10) fraction += weight * ReadDigit();
    return Microseconds(fraction);
  }

  absl::string_view text_;
  bool matched_ = true;
};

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

}  // namespace nes
