#pragma once

#include <cstddef>
#include <optional>

#include "absl/strings/string_view.h"

namespace nes {

// The size of the object that `bytes` begin with, if it ends. A line feed ends a broken string, and
// a brace where no value may stand begins the next object. So one that was cut off costs itself,
// and at worst its successor.
std::optional<size_t> MeasureObject(absl::string_view bytes);

}  // namespace nes
