// Failure is a return value. Input earns a status; only a broken invariant earns NES_CHECK.
#pragma once

#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_format.h"
#include "absl/strings/string_view.h"

#define NES_CHECK(condition) \
  ((condition) ? static_cast<void>(0) : ::nes::FailCheck(#condition, __FILE__, __LINE__))

#define NES_UNREACHABLE() ::nes::FailCheck("unreachable", __FILE__, __LINE__)

#define NES_RETURN_IF_ERROR(expression)                                        \
  do {                                                                         \
    if (absl::Status nes_status = (expression); !nes_status.ok()) [[unlikely]] \
      return nes_status;                                                       \
  } while (false)

#define NES_JOIN_TOKENS(left, right) left##right
#define NES_UNIQUE_NAME(line) NES_JOIN_TOKENS(nes_result_, line)

// NOLINTBEGIN(bugprone-macro-parentheses): `target` may be a declaration.
#define NES_ASSIGN_OR_RETURN(target, ...)                                         \
  auto NES_UNIQUE_NAME(__LINE__) = (__VA_ARGS__);                                 \
  if (!NES_UNIQUE_NAME(__LINE__).ok()) return NES_UNIQUE_NAME(__LINE__).status(); \
  target = *std::move(NES_UNIQUE_NAME(__LINE__))
// NOLINTEND(bugprone-macro-parentheses)

namespace nes {

[[noreturn]] void FailCheck(const char* condition, const char* file, int line);

// The status for a mistake in what the user gave us. Say what is wrong, then what to try.
template <typename... Arguments>
absl::Status InvalidInput(const absl::FormatSpec<Arguments...>& format,
                          const Arguments&... arguments) {
  return absl::InvalidArgumentError(absl::StrFormat(format, arguments...));
}

// `status` with "context: " before its message.
absl::Status WithContext(const absl::Status& status, absl::string_view context);

// "`action`: reason", for a system call that failed with `error_number`.
absl::Status SystemError(int error_number, absl::string_view action);

}  // namespace nes
