#pragma once

#include <string>

#include "absl/strings/substitute.h"

namespace nes::test {

// The statement that runs `select` as the query `name`, into `name`.csv without a header.
inline std::string Named(const std::string& name, const std::string& select,
                         const std::string& settings = "") {
  return absl::Substitute("$0 INTO File(file_path = '$1.csv', header = false) SET(name = '$1'$2);",
                          select, name, settings.empty() ? "" : ", " + settings);
}

}  // namespace nes::test
