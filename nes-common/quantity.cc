#include "nes-common/quantity.h"

#include "absl/strings/str_format.h"
#include "absl/types/span.h"

namespace nes {
namespace {

// Each unit is a thousand of the one before.
std::string Scaled(double value, absl::Span<const char* const> units) {
  for (; value >= 999.5 && units.size() > 1; units.remove_prefix(1)) value /= 1000;
  return absl::StrFormat("%s %s", DescribeRate(value), units[0]);
}

}  // namespace

std::string DescribeBytes(double bytes) { return Scaled(bytes, {"B", "KB", "MB", "GB", "TB"}); }

std::string DescribeSeconds(double seconds) {
  return Scaled(seconds * 1e9, {"ns", "us", "ms", "s"});
}

std::string DescribeRate(double rate) {
  return rate >= 999.5 ? absl::StrFormat("%.0f", rate) : absl::StrFormat("%.3g", rate);
}

}  // namespace nes
