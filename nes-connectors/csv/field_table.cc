#include "nes-connectors/csv/field_table.h"

#include <algorithm>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"

#include "nes-common/suggestion.h"
#include "nes-connectors/csv/separator_index.h"

namespace nes {
namespace {

class Splitter {
 public:
  Splitter(Text bytes, const CsvShape& shape, Arena& arena)
      : bytes_(bytes.view()), shape_(shape), arena_(arena) {
    bounds_ = arena.Allocate<uint32_t>(bytes.size + kIndexSlack + 2);
    bounds_[0] = UINT32_MAX;
    counts_ = IndexSeparators(bytes, shape.syntax.delimiter, shape.syntax.terminator, bounds_ + 1);
    counts_.has_quotes = counts_.has_quotes && shape.syntax.has_quoting;
    lines_ = counts_.terminators;
    if (!bytes_.empty() && bytes_.back() != shape.syntax.terminator) {
      bounds_[++counts_.separators] = bytes.size;
      ++lines_;
    }
  }

  FieldTable Split(InputFormat::ReportBad report) {
    if (counts_.has_quotes) DropQuotedSeparators();
    FieldTable table =
        IsRegular() ? FieldTable{.bounds = bounds_, .stride = shape_.fields, .records = lines_}
                    : KeepGoodRecords(report);
    table.line_feeds =
        shape_.syntax.terminator == '\n' ? counts_.terminators : std::ranges::count(bytes_, '\n');
    table.has_quotes = counts_.has_quotes;
    return table;
  }

 private:
  bool EndsLine(uint32_t position) const {
    return position == bytes_.size() || bytes_[position] == shape_.syntax.terminator;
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

  bool IsRegular() const {
    if (counts_.separators != lines_ * shape_.fields || !broken_quotes_.empty()) return false;
    if (shape_.fields == 1) return shape_.keeps_empty_lines;
    for (size_t index = shape_.fields; index <= counts_.separators; index += shape_.fields) {
      if (!EndsLine(bounds_[index])) return false;
    }
    return true;
  }

  // Here records need not be neighbours, so each has its own first bound.
  FieldTable KeepGoodRecords(InputFormat::ReportBad report) const {
    auto* const kept = arena_.Allocate<uint32_t>(counts_.separators + lines_);
    FieldTable table{.bounds = kept, .stride = shape_.fields + 1};
    for (size_t first = 0, last = 1; last <= counts_.separators; ++last) {
      if (!EndsLine(bounds_[last])) continue;
      if (IsGood(bounds_[first] + 1, bounds_[last], last - first, report)) {
        std::copy_n(bounds_ + first, table.stride, kept + (table.records++ * table.stride));
      }
      first = last;
    }
    return table;
  }

  bool IsGood(size_t begin, size_t end, size_t fields, InputFormat::ReportBad report) const {
    const absl::string_view record = bytes_.substr(begin, end - begin);
    if (fields == 1 && absl::StripAsciiWhitespace(record).empty()) return shape_.keeps_empty_lines;
    const auto quote = std::ranges::lower_bound(broken_quotes_, begin);
    if (quote != broken_quotes_.end() && *quote < end) {
      report(begin, [&] {
        return absl::StrCat("The quoted field ", Excerpt(bytes_.substr(*quote, end - *quote)),
                            " does not end with a quote. Inside it, a quote must be doubled.");
      });
      return false;
    }
    if (fields == shape_.fields) return true;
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
    return " This is not plain text. Unpack the file, or save it as CSV in UTF-8.";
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
  return "";
}

}  // namespace nes
