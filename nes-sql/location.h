// Where in a script a mistake is.
#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

#include "nes-common/status.h"

namespace nes::sql {

// A range of bytes in a script.
struct Location {
  size_t begin = 0;
  size_t end = 0;
};

// `status` with its location attached, unless it has one already.
absl::Status At(Location location, absl::Status status);

template <typename Result>
absl::StatusOr<Result> At(Location location, absl::StatusOr<Result> result) {
  if (result.ok()) return result;
  return At(location, result.status());
}

template <typename... Arguments>
absl::Status ErrorAt(Location location, const absl::FormatSpec<Arguments...>& format,
                     const Arguments&... arguments) {
  return At(location, InvalidInput(format, arguments...));
}

std::optional<Location> LocationOf(const absl::Status& status);

// `status` with another location in place of its own.
absl::Status MoveTo(Location location, const absl::Status& status);

// A mistake as an editor marks it. Lines and columns count from 1, and columns in characters.
struct Mark {
  size_t line = 0;
  size_t column = 0;
  size_t length = 0;    // In characters. It may span lines.
  std::string message;  // Without the place.
};

// Of an error that ShowLocation has spelled out.
std::optional<Mark> MarkOf(const absl::Status& status);

// Spells out the location in the message:
//
//   origin:line:column: message
//     the line
//         ^^^^
//
// If `script` is only a piece of `origin`, `lines_before` says where it begins.
absl::Status ShowLocation(const absl::Status& status, absl::string_view origin,
                          absl::string_view script, size_t lines_before = 0);

}  // namespace nes::sql
