#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"

namespace nes {

// A source's messages come from many senders, so one's header must not say how the others are read.
// Their fields go by position.

enum class HeaderFit : uint8_t { kNone, kFits, kDiffers };

// Takes the first line off `payload` if that lists exactly `columns`.
HeaderFit TakeHeader(const std::vector<std::string>& columns, absl::string_view& payload);

}  // namespace nes
