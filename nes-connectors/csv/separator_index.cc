#include "nes-connectors/csv/separator_index.h"

#include <bit>
#include <utility>

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "nes-connectors/csv/separator_index.cc"
#include "hwy/foreach_target.h"
#include "nes-common/simd/strides.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace nes::HWY_NAMESPACE {

// Follows the quotes from stride to stride.
class QuoteTracker {
 public:
  explicit QuoteTracker(const CsvSyntax& syntax) : syntax_(syntax) {}

  bool has_quotes() const { return has_quotes_; }
  bool is_inside() const { return inside_ != 0; }

  // A lone quote might be a value, which takes counting the fields to tell.
  bool is_orderly() const { return disorder_ == 0 && !(has_quotes_ && syntax_.lone_quote_field); }

  // Returns the bits of the bytes that are quoted.
  HWY_INLINE uint64_t Advance(Stride stride, uint64_t separators, uint64_t terminators) {
    const uint64_t quotes = syntax_.has_quoting ? stride.Matches('"') : 0;
    has_quotes_ = has_quotes_ || quotes != 0;
    if (!has_quotes_) {
      may_open_ = separators >> 63;
      return 0;
    }
    const uint64_t inside = Parities(quotes) ^ inside_;
    inside_ = 0 - (inside >> 63);
    const uint64_t opening = quotes & inside;
    const uint64_t closing = quotes & ~inside;
    const uint64_t after_closing = After(closing, has_closed_) & stride.within;
    // The line end may be CRLF.
    const uint64_t returns = after_closing & stride.Matches('\r') & ~separators;
    disorder_ |= opening & ~After(separators | closing, may_open_);
    disorder_ |= after_closing & ~(separators | opening | returns);
    disorder_ |= After(returns, has_returned_) & stride.within & ~terminators;
    return inside;
  }

 private:
  // The bytes that follow those of `bits`. `carry` brings the last bit to the next stride.
  static HWY_INLINE uint64_t After(uint64_t bits, uint64_t& carry) {
    return (bits << 1) | std::exchange(carry, bits >> 63);
  }

  const CsvSyntax syntax_;
  bool has_quotes_ = false;
  uint64_t disorder_ = 0;
  uint64_t inside_ = 0;  // All ones or all zeros.
  uint64_t may_open_ = 1;
  uint64_t has_closed_ = 0;
  uint64_t has_returned_ = 0;
};

std::optional<SeparatorCounts> IndexSeparators(absl::string_view bytes, const CsvSyntax& syntax,
                                               uint32_t* positions) {
  SeparatorCounts counts;
  QuoteTracker quotes(syntax);
  ForEachStride(bytes, [&, syntax](Stride stride) HWY_ATTR {
    const uint64_t terminators = stride.Matches(syntax.terminator);
    uint64_t separators = stride.Matches(syntax.delimiter) | terminators;
    separators &= ~quotes.Advance(stride, separators, terminators);

    WriteManyPositions(stride.offset, separators, positions + counts.separators);
    counts.separators += std::popcount(separators);
    counts.record_ends += std::popcount(separators & terminators);
    counts.terminators += std::popcount(terminators);
  });
  counts.has_quotes = quotes.has_quotes();
  if (!quotes.is_orderly() || quotes.is_inside()) return std::nullopt;
  return counts;
}

std::optional<size_t> MeasureOrderlyRecords(absl::string_view bytes, const CsvSyntax& syntax) {
  size_t size = 0;
  QuoteTracker quotes(syntax);
  ForEachStride(bytes, [&, syntax](Stride stride) HWY_ATTR {
    const uint64_t terminators = stride.Matches(syntax.terminator);
    const uint64_t separators = stride.Matches(syntax.delimiter) | terminators;
    const uint64_t ends = terminators & ~quotes.Advance(stride, separators, terminators);
    size = ends == 0 ? size : stride.offset + std::bit_width(ends);
  });
  if (!quotes.is_orderly()) return std::nullopt;
  return size;
}

}  // namespace nes::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace nes {

HWY_EXPORT(IndexSeparators);
HWY_EXPORT(MeasureOrderlyRecords);

std::optional<SeparatorCounts> IndexSeparators(absl::string_view bytes, const CsvSyntax& syntax,
                                               uint32_t* positions) {
  return HWY_DYNAMIC_DISPATCH(IndexSeparators)(bytes, syntax, positions);
}

std::optional<size_t> MeasureOrderlyRecords(absl::string_view bytes, const CsvSyntax& syntax) {
  return HWY_DYNAMIC_DISPATCH(MeasureOrderlyRecords)(bytes, syntax);
}

}  // namespace nes
#endif
