// The option that the text formats share.
#pragma once

#include "nes-common/conversion/printing/print_value.h"
#include "nes-common/options.h"

namespace nes {

inline OptionDeclaration StyleOption() {
  return {.name = "style",
          .kind = OptionKind::kChoice,
          .choices = {"plain", "upstream"},
          .default_value = "plain",
          .summary =
              "upstream writes what upstream NebulaStream does: upper-case names, a typed "
              "CSV header, six decimals, NULL, and no quotes."};
}

inline bool IsUpstreamStyle(const Options& options) {
  return options.GetText("style") == "upstream";
}

inline FloatStyle FloatStyleOf(const Options& options) {
  return IsUpstreamStyle(options) ? FloatStyle::kSixDecimals : FloatStyle::kShortest;
}

}  // namespace nes
