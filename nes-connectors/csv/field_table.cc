#include "nes-connectors/csv/field_table.h"

#include <algorithm>
#include <array>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"

#include "nes-common/simd/scan.h"
#include "nes-common/suggestion.h"
#include "nes-connectors/csv/separator_index.h"
#include "nes-connectors/text/lines.h"

namespace nes {
namespace {

class Splitter {
 public:
  Splitter(Text bytes, const CsvShape& shape, Arena& arena)
      : bytes_(bytes.view()), shape_(shape), arena_(arena) {
    bounds_ = arena.Allocate<uint32_t>(bytes.size + kIndexSlack + 2);
    bounds_[0] = UINT32_MAX;
    const std::optional<SeparatorCounts> orderly =
        IndexSeparators(bytes_, shape.syntax, bounds_ + 1);
    counts_ = orderly ? *orderly : IndexIgnoringQuotes();
    lines_ = counts_.record_ends;
    if (!bytes_.empty() && bytes_.back() != shape.syntax.terminator) {
      bounds_[++counts_.separators] = bytes.size;
      ++lines_;
    }
    if (!orderly) DropQuotedSeparators();
  }

  FieldTable Split(InputFormat::ReportBad report) const {
    FieldTable table =
        IsRegular() ? FieldTable{.bounds = bounds_, .stride = shape_.fields, .records = lines_}
                    : KeepGoodRecords(report);
    const char line_end = LineEndFor(shape_.syntax.terminator);
    table.lines =
        shape_.syntax.terminator == line_end ? counts_.terminators : CountBytes(bytes_, line_end);
    table.has_quotes = counts_.has_quotes;
    return table;
  }

 private:
  bool EndsLine(uint32_t position) const {
    return position == bytes_.size() || bytes_[position] == shape_.syntax.terminator;
  }

  SeparatorCounts IndexIgnoringQuotes() const {
    CsvSyntax unquoted = shape_.syntax;
    unquoted.has_quoting = false;
    SeparatorCounts counts = *IndexSeparators(bytes_, unquoted, bounds_ + 1);
    counts.has_quotes = true;
    return counts;
  }

  void DropQuotedSeparators() {
    size_t kept = 0;
    QuotedFields quoted(bytes_, shape_.syntax);
    auto field = quoted.Next();
    for (size_t index = 1; index <= counts_.separators; ++index) {
      const uint32_t position = bounds_[index];
      while (field && field->end <= position) {
        if (field->kind != QuotedField::Kind::kClosed) broken_quotes_.push_back(field->open);
        field = quoted.Next();
      }
      if (!field || position < field->open) {
        bounds_[++kept] = position;
      } else if (EndsLine(position)) {
        --lines_;
      }
    }
    counts_.separators = kept;
  }

  absl::string_view Between(size_t first, size_t last) const {
    const uint32_t begin = bounds_[first] + 1;
    return bytes_.substr(begin, bounds_[last] - begin);
  }

  bool IsRegular() const {
    const size_t fields = shape_.fields;
    if (counts_.separators != lines_ * fields || !broken_quotes_.empty()) return false;
    const std::array<bool, 256> is_doubtful = shape_.DoubtfulStarts();
    for (size_t first = 0; first < counts_.separators; first += fields) {
      if (!EndsLine(bounds_[first + fields])) return false;
      if (is_doubtful[static_cast<uint8_t>(bytes_[uint32_t{bounds_[first] + 1}])]) [[unlikely]] {
        if (shape_.IsNoRecord(Between(first, first + fields), fields)) return false;
      }
    }
    return true;
  }

  // Here records need not be neighbours, so each has its own first bound.
  FieldTable KeepGoodRecords(InputFormat::ReportBad report) const {
    auto* const kept = arena_.Allocate<uint32_t>(counts_.separators + lines_);
    FieldTable table{.bounds = kept, .stride = shape_.fields + 1};
    for (size_t first = 0, last = 1; last <= counts_.separators; ++last) {
      if (!EndsLine(bounds_[last])) continue;
      if (IsGood(first, last, report)) {
        std::copy_n(bounds_ + first, table.stride, kept + (table.records++ * table.stride));
      }
      first = last;
    }
    return table;
  }

  bool HasOnlyTrailingDelimiters(size_t first, size_t last) const {
    if (!shape_.allows_trailing_delimiters || last - first < shape_.fields) return false;
    return std::ranges::all_of(Between(first + shape_.fields, last), [&](char byte) {
      return byte == shape_.syntax.delimiter || absl::ascii_isspace(byte);
    });
  }

  // About the line between those two bounds.
  bool IsGood(size_t first, size_t last, InputFormat::ReportBad report) const {
    const absl::string_view record = Between(first, last);
    const size_t begin = record.data() - bytes_.data();
    const size_t end = begin + record.size();
    const size_t fields = last - first;
    if (shape_.IsNoRecord(record, fields)) return false;
    if (fields == 1 && absl::StripAsciiWhitespace(record).empty()) return true;
    const auto quote = std::ranges::lower_bound(broken_quotes_, begin);
    if (quote != broken_quotes_.end() && *quote < end) {
      report(begin, [&] {
        return absl::StrCat("The quoted field ", Excerpt(bytes_.substr(*quote, end - *quote)),
                            " does not end with a quote. Inside it, a quote must be doubled.",
                            absl::StartsWith(record, "{")
                                ? GuessWhyUnsplittable(record, shape_.syntax.delimiter)
                                : "");
      });
      return false;
    }
    if (fields == shape_.fields || HasOnlyTrailingDelimiters(first, last)) return true;
    report(begin, [&] {
      return absl::StrFormat("%s has %s, but the %s has %s.%s", Excerpt(record),
                             CountOf(fields, "field"), shape_.has_header ? "header" : "source",
                             CountOf(shape_.fields, "column"),
                             GuessWhyUnsplittable(record, shape_.syntax.delimiter));
    });
    return false;
  }

  absl::string_view bytes_;
  const CsvShape& shape_;
  Arena& arena_;
  uint32_t* bounds_;
  SeparatorCounts counts_;
  size_t lines_;  // Outside quotes, and counting a last one without a terminator.
  std::vector<size_t> broken_quotes_;
};

}  // namespace

FieldTable SplitIntoFields(Text bytes, const CsvShape& shape, Arena& arena,
                           InputFormat::ReportBad report) {
  return Splitter(bytes, shape, arena).Split(report);
}

std::string GuessWhyUnsplittable(absl::string_view record, char delimiter) {
  if (absl::StrContains(record, '\0')) {
    return " This is not plain text. Unpack the file, or set its encoding or format.";
  }
  if (absl::StrContains(absl::StripAsciiWhitespace(record), '\r')) {
    return " Lines seem to end with a carriage return alone. Set tuple_delimiter = '\\r'.";
  }
  if (absl::StartsWith(record, "{")) {
    return " This looks like JSON, but is being read as CSV. Set format = 'JSON'.";
  }
  for (const char other : {';', '\t', '|', ','}) {
    if (other != delimiter && std::ranges::count(record, other) >=
                                  std::max<ptrdiff_t>(std::ranges::count(record, delimiter), 1)) {
      return absl::StrCat(" Does the source need field_delimiter = ", Excerpt({&other, 1}), "?");
    }
  }
  const bool has_only_numbers =
      record.find_first_not_of("0123456789.+- \r") == absl::string_view::npos;
  if (has_only_numbers && absl::StrContains(absl::StripAsciiWhitespace(record), ' '))
    return " Does the source need field_delimiter = ' '?";
  return "";
}

}  // namespace nes
