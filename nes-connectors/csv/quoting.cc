#include "nes-connectors/csv/quoting.h"

#include <algorithm>
#include <string_view>

namespace nes {
namespace {

constexpr size_t kNowhere = absl::string_view::npos;

bool IsBlank(char byte) { return byte == ' ' || byte == '\t' || byte == '\r' || byte == '\n'; }

bool IsSeparator(char byte, const CsvSyntax& syntax) {
  return byte == syntax.delimiter || byte == syntax.terminator;
}

bool IsPadding(char byte, const CsvSyntax& syntax) {
  return IsBlank(byte) && !IsSeparator(byte, syntax);
}

bool EndsAtFieldBoundary(absl::string_view before, const CsvSyntax& syntax) {
  while (!before.empty() && IsPadding(before.back(), syntax)) before.remove_suffix(1);
  return before.empty() || IsSeparator(before.back(), syntax);
}

// The first byte that is not padding. The end of the bytes counts as a terminator.
char FirstMark(absl::string_view after, const CsvSyntax& syntax) {
  while (!after.empty() && IsPadding(after.front(), syntax)) after.remove_prefix(1);
  return after.empty() ? syntax.terminator : after.front();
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

std::optional<QuotedField> QuotedFields::Next(size_t limit) {
  const absl::string_view searched = bytes_.substr(0, syntax_.has_quoting ? limit : 0);
  size_t open = searched.find('"', next_);
  while (open != kNowhere && !OpensField(open)) open = searched.find('"', open + 1);
  if (open == kNowhere) return std::nullopt;
  const QuotedField field = FieldAt(open);
  next_ = counted_ = field.end;
  return field;
}

bool QuotedFields::OpensField(size_t quote) {
  if (!EndsAtFieldBoundary(bytes_.substr(0, quote), syntax_)) return false;
  if (!syntax_.lone_quote_field || CountFieldsUpTo(quote) != syntax_.lone_quote_field) return true;
  return FirstMark(bytes_.substr(quote + 1), syntax_) != syntax_.terminator;
}

size_t QuotedFields::CountFieldsUpTo(size_t position) {
  for (; counted_ < position; ++counted_) {
    if (bytes_[counted_] == syntax_.delimiter) ++field_;
    if (bytes_[counted_] == syntax_.terminator) field_ = 0;
  }
  return field_;
}

QuotedField QuotedFields::FieldAt(size_t open) const {
  using enum QuotedField::Kind;
  const size_t close = FindClosingQuote(bytes_, open + 1);
  if (close == kNowhere) return {kOpenEnded, open, open + 1};
  if (!IsSeparator(FirstMark(bytes_.substr(close + 1), syntax_), syntax_)) {
    return {kBroken, open, open + 1};
  }
  return {kClosed, open, close + 1};
}

size_t MeasureCsvRecords(absl::string_view bytes, const CsvSyntax& syntax) {
  bytes = bytes.substr(0, bytes.rfind(syntax.terminator) + 1);
  QuotedFields quoted(bytes, syntax);
  size_t complete = 0;
  size_t from = 0;
  while (const std::optional<QuotedField> field = quoted.Next()) {
    const size_t terminator = bytes.substr(from, field->open - from).rfind(syntax.terminator);
    if (terminator != kNowhere) complete = from + terminator + 1;
    if (field->kind == QuotedField::Kind::kOpenEnded) return complete;
    from = field->end;
  }
  return bytes.size();
}

size_t MeasureFirstCsvRecord(absl::string_view bytes, const CsvSyntax& syntax) {
  size_t terminator = bytes.find(syntax.terminator);
  QuotedFields quoted(bytes, syntax);
  while (const std::optional<QuotedField> field = quoted.Next(terminator)) {
    if (terminator < field->end) terminator = bytes.find(syntax.terminator, field->end);
  }
  return terminator == kNowhere ? bytes.size() : terminator + 1;
}

Text UnquoteIfQuoted(Text field, Arena& arena) {
  const char* open = field.data;
  const char* close = field.data + field.size;
  while (open < close && IsBlank(*open)) ++open;
  if (open == close || *open != '"') return field;
  while (*--close != '"') {
  }
  if (close == open) return field;
  std::string_view rest(open + 1, close - open - 1);
  size_t quote = rest.find('"');
  if (quote == kNowhere) return {.data = rest.data(), .size = rest.size()};
  char* const unescaped = arena.Allocate<char>(rest.size());
  char* end = unescaped;
  for (; quote != kNowhere; quote = rest.find('"')) {
    end = CopyLoosely({.data = &rest.front(), .size = quote + 1}, end);
    rest.remove_prefix(std::min(quote + 2, rest.size()));  // With its twin.
  }
  end = CopyLoosely({.data = rest.data(), .size = rest.size()}, end);
  return {.data = unescaped, .size = static_cast<size_t>(end - unescaped)};
}

}  // namespace nes
