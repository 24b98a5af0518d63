#pragma once

#include <memory>
#include <string>

#include "nes-runtime/input/format/input_format.h"

namespace nes {

// Takes all that it is given for one record, which is bad for that reason.
std::shared_ptr<const InputFormat> MakeUnreadableFormat(std::string reason);

}  // namespace nes
