#include "nes-connectors/generator/rate.h"

#include <cmath>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"

#include "nes-common/status.h"
#include "nes-common/suggestion.h"

namespace nes {
namespace {

using Parameters = std::map<std::string, double>;

// Reads "name 1, other 2". Empty if the text is anything else.
Parameters ParseParameters(absl::string_view text) {
  const std::vector<absl::string_view> words =
      absl::StrSplit(text, absl::ByAnyChar(", \t\r\n"), absl::SkipEmpty());
  if (words.size() % 2 != 0) return {};
  Parameters parameters;
  for (size_t index = 0; index < words.size(); index += 2) {
    double value = 0;
    if (!absl::SimpleAtod(words[index + 1], &value) || !std::isfinite(value)) return {};
    if (!parameters.emplace(absl::AsciiStrToLower(words[index]), value).second) return {};
  }
  return parameters;
}

}  // namespace

absl::StatusOr<Rate> Rate::Of(const Options& options) {
  const std::string& config = options.GetText("generator_rate_config");
  Parameters given = ParseParameters(config);
  if (options.GetText("generator_rate_type") == "fixed") {
    if (given.size() == 1 && given["emit_rate"] > 0) return Rate{.mean = given["emit_rate"]};
    return InvalidInput(
        "With generator_rate_type = 'FIXED', generator_rate_config gives the rows a second, above "
        "0, as in 'emit_rate 1000', not %s.",
        Excerpt(config));
  }
  if (given.size() == 2 && given.contains("frequency") && given["amplitude"] > 0) {
    return Rate{.mean = given["amplitude"] / 2, .frequency = given["frequency"]};
  }
  return InvalidInput(
      "With generator_rate_type = 'SINUS', generator_rate_config gives an amplitude above 0 and a "
      "frequency, as in 'amplitude 1000, frequency 2', not %s.",
      Excerpt(config));
}

double Rate::RowsBy(double seconds) const {
  const double swing = frequency == 0 ? 0 : (1 - std::cos(frequency * seconds)) / frequency;
  return mean * (seconds + swing);
}

}  // namespace nes
