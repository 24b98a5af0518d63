// RFC 4180 quoting. A quote opens a field only at the field's start, after blanks at most; anywhere
// else it is data, as in 5" nail. That is why the parity of quotes cannot tell where records end.
#pragma once

#include <cstddef>
#include <optional>

#include "absl/strings/string_view.h"

#include "nes-common/data/arena.h"

namespace nes {

struct QuotedField {
  enum class Kind : uint8_t {
    kClosed,
    kBroken,     // Its closing quote is followed by more text.
    kOpenEnded,  // No closing quote before the end of the bytes.
  };

  Kind kind;
  size_t open;
  size_t end;  // Past the closing quote if it is closed, else past the opening one.
};

// The next field that opens with a quote. REQUIRES: `from` is outside any closed field.
std::optional<QuotedField> FindQuotedField(absl::string_view bytes, size_t from, char delimiter);

// The size of the records at the start of `bytes` that are certain to be complete.
size_t MeasureCsvRecords(absl::string_view bytes, char delimiter);

// The size of the first record, with its line feed if it has one.
size_t MeasureFirstCsvRecord(absl::string_view bytes, char delimiter);

// The value of a field, which is the field itself unless it is quoted.
Text Unquote(Text field, Arena& arena);

}  // namespace nes
