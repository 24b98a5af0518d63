#include "nes-runtime/input/messages/message_header.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"

namespace nes {
namespace {

bool Names(absl::string_view field, absl::string_view column) {
  field = absl::StripSuffix(absl::StripPrefix(absl::StripAsciiWhitespace(field), "\""), "\"");
  return absl::EqualsIgnoreCase(field, column);
}

}  // namespace

HeaderFit TakeHeader(const std::vector<std::string>& columns, absl::string_view& payload) {
  if (columns.empty() || payload.empty() || absl::ascii_isdigit(payload[0]))
    return HeaderFit::kNone;
  const absl::string_view line = payload.substr(0, payload.find('\n'));
  const std::vector<absl::string_view> fields = absl::StrSplit(line, absl::ByAnyChar(",;\t|"));
  if (std::ranges::equal(fields, columns, Names)) {
    payload.remove_prefix(std::min(line.size() + 1, payload.size()));
    return HeaderFit::kFits;
  }
  const auto is_named = [&](const std::string& column) {
    return std::ranges::any_of(fields,
                               [&](absl::string_view field) { return Names(field, column); });
  };
  return std::ranges::all_of(columns, is_named) ? HeaderFit::kDiffers : HeaderFit::kNone;
}

}  // namespace nes
