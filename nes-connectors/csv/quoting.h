// RFC 4180 quoting. A quote opens a field only at the field's start, after blanks at most; anywhere
// else it is data, as in 5" nail. So the parity of quotes does not always tell where records end.
#pragma once

#include <cstddef>
#include <optional>

#include "absl/strings/string_view.h"

#include "nes-common/data/arena.h"

namespace nes {

struct CsvSyntax {
  char delimiter = ',';
  char terminator = '\n';
  bool has_quoting = true;  // Otherwise a quote is a character like any other.
  // The last field, if it holds a CHAR. As upstream writes it, a lone quote there is the value.
  std::optional<size_t> lone_quote_field;
};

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

// Finds, in order, the fields that open with a quote.
class QuotedFields {
 public:
  // REQUIRES: `bytes` start with a record.
  QuotedFields(absl::string_view bytes, const CsvSyntax& syntax) : bytes_(bytes), syntax_(syntax) {}

  // Only one that opens before `limit`.
  std::optional<QuotedField> Next(size_t limit = absl::string_view::npos);

 private:
  bool OpensField(size_t quote);
  size_t CountFieldsUpTo(size_t position);
  QuotedField FieldAt(size_t open) const;

  absl::string_view bytes_;
  CsvSyntax syntax_;
  size_t next_ = 0;  // Where the search goes on.
  // Only to know a lone quote: the byte at `counted_` lies in this field of its record.
  size_t field_ = 0;
  size_t counted_ = 0;
};

// The size of the records at the start of `bytes` that are certain to be complete.
size_t MeasureCsvRecords(absl::string_view bytes, const CsvSyntax& syntax);

// The size of the first record, with its terminator if it has one.
size_t MeasureFirstCsvRecord(absl::string_view bytes, const CsvSyntax& syntax);

Text UnquoteIfQuoted(Text field, Arena& arena);

// The value of a field, which is the field itself unless it is quoted.
inline Text Unquote(Text field, Arena& arena) {
  // Blanks come before the quote in ASCII, and digits and letters after it.
  return field.data[0] > '"' ? field : UnquoteIfQuoted(field, arena);
}

}  // namespace nes
