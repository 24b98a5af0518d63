#include "nes-common/status.h"

#include <cstdio>
#include <cstdlib>
#include <system_error>

#include "absl/strings/str_cat.h"

namespace nes {

void FailCheck(const char* condition, const char* file, int line) {
  absl::FPrintF(stderr, "%s:%d: internal error, please report it: %s\n", file, line, condition);
  std::abort();
}

absl::Status WithContext(const absl::Status& status, absl::string_view context) {
  if (status.ok()) return status;
  return {status.code(), absl::StrCat(context, ": ", status.message())};
}

absl::Status SystemError(int error_number, absl::string_view action) {
  return absl::FailedPreconditionError(
      absl::StrCat(action, ": ", std::generic_category().message(error_number), "."));
}

}  // namespace nes
