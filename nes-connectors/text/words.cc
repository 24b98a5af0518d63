#include "nes-connectors/text/words.h"

#include <algorithm>
#include <array>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/types/span.h"

namespace nes {
namespace {

using Words = absl::Span<const absl::string_view>;

constexpr auto kNulls = std::to_array<absl::string_view>(
    {"", "null", "na", "n/a", "nan", "none", "nil", "\\N", "#N/A", "n.a.", "nat", "<na>", "(null)",
     "-", "--", "---", "\u2013", "\u2014", "?"});
constexpr auto kErrors =
    std::to_array<absl::string_view>({"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?",
                                      "#NULL!", "#NV", "#WERT!", "#ERROR!"});
constexpr auto kTotals = std::to_array<absl::string_view>(
    {"total", "total:", "totals", "grand total", "sum", "summe", "gesamt"});
constexpr auto kTrue = std::to_array<absl::string_view>(
    {"true", "1", "t", "yes", "y", "on", "wahr", "vrai", "verdadero", "vero"});
constexpr auto kFalse = std::to_array<absl::string_view>(
    {"false", "0", "f", "no", "n", "off", "falsch", "faux", "falso"});

bool IsAmong(absl::string_view text, Words words) {
  text = absl::StripAsciiWhitespace(text);
  return std::ranges::any_of(
      words, [&](absl::string_view word) { return absl::EqualsIgnoreCase(text, word); });
}

}  // namespace

bool IsNullWord(absl::string_view text) { return IsAmong(text, kNulls); }

bool IsSpreadsheetError(absl::string_view text) { return IsAmong(text, kErrors); }

bool IsTotalWord(absl::string_view text) { return IsAmong(text, kTotals); }

std::optional<bool> ReadBooleanWord(absl::string_view text) {
  if (IsAmong(text, kTrue)) return true;
  return IsAmong(text, kFalse) ? std::optional(false) : std::nullopt;
}

}  // namespace nes
