#pragma once

#include <string>

#include "nes-common/options.h"
#include "nes-plan/connector.h"

namespace nes {

inline OptionDeclaration MemoryTableIdOption() {
  return {.name = "id",
          .summary = "Tells it from others that have had its name. CREATE TABLE sets this."};
}

// That by which its worker knows the table that a source or sink names.
inline std::string MemoryTableKey(const Options& options) {
  return options.GetText(kTableName) + (options.Has("id") ? "/" + options.GetText("id") : "");
}

}  // namespace nes
