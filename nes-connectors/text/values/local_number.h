// Numbers as spreadsheets write them: 1.250,75 or 1,250.75 or 1 250,75.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "absl/strings/string_view.h"

#include "nes-common/data/text.h"

namespace nes {

// A number with a decimal point and no separators between its thousands.
class PlainNumber {
 public:
  // Nothing unless `text` is a number with that decimal mark, '.' or ','. Separators must stand
  // where thousands are: the other mark, a blank of any width, or an apostrophe.
  static std::optional<PlainNumber> Read(absl::string_view text, char decimal_mark);

  Text text() const { return {.data = bytes_.data(), .size = size_}; }

 private:
  static constexpr size_t kLongest = 64;

  size_t TakeDigits(absl::string_view& text);
  bool TakeWholePart(absl::string_view& text, char decimal_mark);

  std::array<char, kLongest + kTextPadding> bytes_{};
  size_t size_ = 0;
};

// What a value says about the decimal mark.
enum class MarkEvidence : uint8_t {
  kNoNumber,
  kNone,  // It is the same number under both.
  kPoint,
  kComma,
  kAmbiguous,  // 1.250
};

MarkEvidence WeighNumber(absl::string_view text);

// Whether reading `text` as a number would lose something of it, as with 007, 0x1F, a telephone
// number or an IP address.
bool LooksLikeIdentifier(absl::string_view text);

// Whether it is a whole number that a FLOAT64 cannot hold.
bool IsTooLongForFloat(absl::string_view text);

}  // namespace nes
