#include "nes-sql/location.h"

#include <algorithm>
#include <iterator>
#include <sstream>
#include <string>

#include "absl/strings/cord.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"

#include "nes-common/conversion/utf8.h"

namespace nes::sql {
namespace {

constexpr absl::string_view kPayloadName = "nebulastream/location";
constexpr absl::string_view kMarkName = "nebulastream/mark";

// How much of a long line is shown on either side of the mistake.
constexpr size_t kContext = 100;

std::string Display(absl::string_view text) {
  return Printable(absl::StrReplaceAll(text, {{"\t", "  "}}));
}

}  // namespace

absl::Status At(Location location, absl::Status status) {
  if (!status.ok() && !status.GetPayload(kPayloadName)) {
    const absl::string_view bytes(reinterpret_cast<const char*>(&location), sizeof(location));
    status.SetPayload(kPayloadName, absl::Cord(bytes));
  }
  return status;
}

std::optional<Location> LocationOf(const absl::Status& status) {
  const auto payload = status.GetPayload(kPayloadName);
  if (!payload) return std::nullopt;
  Location location;
  std::string(*payload).copy(reinterpret_cast<char*>(&location), sizeof(location));
  return location;
}

absl::Status MoveTo(Location location, const absl::Status& status) {
  return At(location, absl::Status(status.code(), status.message()));
}

std::optional<Mark> MarkOf(const absl::Status& status) {
  const auto payload = status.GetPayload(kMarkName);
  if (!payload) return std::nullopt;
  std::istringstream text{std::string(*payload)};
  Mark mark;
  text >> mark.line >> mark.column >> mark.length;
  mark.message.assign(std::istreambuf_iterator<char>(text.ignore()), {});
  return mark;
}

absl::Status ShowLocation(const absl::Status& status, absl::string_view origin,
                          absl::string_view script, size_t lines_before) {
  if (!LocationOf(status)) return WithContext(status, origin);
  const Location location = *LocationOf(status);

  absl::string_view before = script.substr(0, location.begin);
  const size_t line = lines_before + std::ranges::count(before, '\n') + 1;
  before.remove_prefix(before.rfind('\n') + 1);
  absl::ConsumePrefix(&before, kByteOrderMark);
  const size_t column = CountCharacters(before) + 1;
  before.remove_prefix(before.size() - std::min(before.size(), kContext));

  absl::string_view rest = script.substr(location.begin, kContext);
  rest = rest.substr(0, rest.find_first_of("\r\n"));
  const size_t width = CountCharacters(Display(rest.substr(0, location.end - location.begin)));
  absl::Status shown{status.code(),
                     absl::StrFormat("%s:%d:%d: %s\n  %s%s\n  %s%s", origin, line, column,
                                     status.message(), Display(before), Display(rest),
                                     std::string(CountCharacters(Display(before)), ' '),
                                     std::string(std::max<size_t>(width, 1), '^'))};
  const size_t length =
      CountCharacters(script.substr(location.begin, location.end - location.begin));
  const std::string mark = absl::StrFormat("%d %d %d %s", line, column, length, status.message());
  shown.SetPayload(kMarkName, absl::Cord(mark));
  return shown;
}

}  // namespace nes::sql
