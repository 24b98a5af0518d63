#include "nes-connectors/csv/quoting.h"

#include <algorithm>

#include "nes-common/conversion/utf8.h"

namespace nes {
namespace {

constexpr size_t kNowhere = absl::string_view::npos;

bool IsPadding(char byte, char delimiter) {
  return (byte == ' ' || byte == '\t' || byte == '\r') && byte != delimiter;
}

bool EndsAtFieldBoundary(absl::string_view before, char delimiter) {
  while (!before.empty() && IsPadding(before.back(), delimiter)) before.remove_suffix(1);
  return before.empty() || before.back() == delimiter || before.back() == '\n' ||
         before == kByteOrderMark;
}

bool StartsAtFieldBoundary(absl::string_view after, char delimiter) {
  while (!after.empty() && IsPadding(after.front(), delimiter)) after.remove_prefix(1);
  return after.empty() || after.front() == delimiter || after.front() == '\n';
}

// The first quote from `from` on that is not doubled.
size_t FindClosingQuote(absl::string_view bytes, size_t from) {
  size_t quote = bytes.find('"', from);
  while (quote != kNowhere && quote + 1 < bytes.size() && bytes[quote + 1] == '"') {
    quote = bytes.find('"', quote + 2);
  }
  return quote;
}

}  // namespace

std::optional<QuotedField> FindQuotedField(absl::string_view bytes, size_t from, char delimiter) {
  using enum QuotedField::Kind;
  size_t open = bytes.find('"', from);
  while (open != kNowhere && !EndsAtFieldBoundary(bytes.substr(0, open), delimiter)) {
    open = bytes.find('"', open + 1);
  }
  if (open == kNowhere) return std::nullopt;
  const size_t close = FindClosingQuote(bytes, open + 1);
  if (close == kNowhere) return QuotedField{kOpenEnded, open, open + 1};
  if (!StartsAtFieldBoundary(bytes.substr(close + 1), delimiter)) {
    return QuotedField{kBroken, open, open + 1};
  }
  return QuotedField{kClosed, open, close + 1};
}

size_t MeasureCsvRecords(absl::string_view bytes, char delimiter) {
  bytes = bytes.substr(0, bytes.rfind('\n') + 1);
  size_t complete = 0;
  size_t from = 0;
  while (const std::optional<QuotedField> field = FindQuotedField(bytes, from, delimiter)) {
    const size_t line_feed = bytes.substr(from, field->open - from).rfind('\n');
    if (line_feed != kNowhere) complete = from + line_feed + 1;
    if (field->kind == QuotedField::Kind::kOpenEnded) return complete;
    from = field->end;
  }
  return bytes.size();
}

size_t MeasureFirstCsvRecord(absl::string_view bytes, char delimiter) {
  size_t line_feed = bytes.find('\n');
  for (auto field = FindQuotedField(bytes, 0, delimiter); field && field->open < line_feed;
       field = FindQuotedField(bytes, field->end, delimiter)) {
    if (line_feed < field->end) line_feed = bytes.find('\n', field->end);
  }
  return line_feed == kNowhere ? bytes.size() : line_feed + 1;
}

Text Unquote(Text field, Arena& arena) {
  absl::string_view inside = field.view();
  while (!inside.empty() && IsPadding(inside.front(), '\0')) inside.remove_prefix(1);
  if (inside.empty() || inside.front() != '"') return field;
  inside = inside.substr(1, inside.rfind('"') - 1);
  if (inside.find('"') == kNowhere) return {.data = inside.data(), .size = inside.size()};
  char* unescaped = arena.Allocate<char>(inside.size());
  size_t size = 0;
  for (size_t index = 0; index < inside.size(); index += inside[index] == '"' ? 2 : 1) {
    unescaped[size++] = inside[index];
  }
  return {.data = unescaped, .size = size};
}

}  // namespace nes
