#include "nes-common/file/natural_order.h"

#include <algorithm>

#include "absl/strings/ascii.h"

namespace nes {
namespace {

// Removes the digits that `text` begins with, and returns them without leading zeros.
absl::string_view TakeNumber(absl::string_view& text) {
  const absl::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
  text.remove_prefix(digits.size());
  return digits.substr(std::min(digits.find_first_not_of('0'), digits.size()));
}

// Numbers are compared as text, since they may be too long for any integer.
int CompareNumbers(absl::string_view left, absl::string_view right) {
  if (left.size() == right.size()) return left.compare(right);
  return left.size() < right.size() ? -1 : 1;
}

int CompareNaturally(absl::string_view left, absl::string_view right) {
  while (!left.empty() && !right.empty()) {
    if (absl::ascii_isdigit(left.front()) && absl::ascii_isdigit(right.front())) {
      const int order = CompareNumbers(TakeNumber(left), TakeNumber(right));
      if (order != 0) return order;
    } else if (left.front() == right.front()) {
      left.remove_prefix(1);
      right.remove_prefix(1);
    } else {
      break;
    }
  }
  return left.compare(right);
}

}  // namespace

bool IsNaturallyBefore(absl::string_view left, absl::string_view right) {
  const int order = CompareNaturally(left, right);
  return order != 0 ? order < 0 : left < right;
}

}  // namespace nes
