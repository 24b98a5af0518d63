// Each target takes any bytes, and ends the process if they break one of its properties.
#pragma once

#include <map>
#include <string>

#include "absl/strings/string_view.h"

namespace nes::test {

// Parses, binds, optimizes and describes a script. Its plans must survive Protobuf.
void FuzzSql(absl::string_view script);

// The first byte chooses the options, the schema and where to cut. The rest must read the same
// however it is cut, and under an inferred schema too.
void FuzzCsv(absl::string_view input);
void FuzzJson(absl::string_view input);

// All readers of a timestamp must agree where they overlap, and read back what is printed. A line
// feed sets off a time_format.
void FuzzTimestamps(absl::string_view input);

using FuzzTarget = void (*)(absl::string_view input);

inline const std::map<std::string, FuzzTarget>& FuzzTargets() {
  static const std::map<std::string, FuzzTarget> kTargets = {
      {"sql", FuzzSql}, {"csv", FuzzCsv}, {"json", FuzzJson}, {"timestamps", FuzzTimestamps}};
  return kTargets;
}

}  // namespace nes::test
