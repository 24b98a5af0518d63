#pragma once

#include <memory>

#include "nes-common/data/schema.h"
#include "nes-runtime/input/format/input_format.h"

namespace nes {

// `format` for one block that several queries read. The first to ask splits it, and the first to
// need a column converts that for all. Each still sees the faults as if it were alone. What Split
// returns must not outlive the result.
std::unique_ptr<const InputFormat> ParseOnce(std::shared_ptr<const InputFormat> format,
                                             std::shared_ptr<const Schema> schema);

}  // namespace nes
