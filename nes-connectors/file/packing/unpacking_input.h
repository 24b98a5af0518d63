#pragma once

#include <memory>

#include "nes-connectors/file/packing/signature.h"
#include "nes-connectors/live/live_source.h"

namespace nes {

// Inflates `input` if it turns out to be gzip, and passes it on unchanged if it is text. After a
// restart it decides anew.
std::unique_ptr<LiveInput> Unpack(std::unique_ptr<LiveInput> input, Compression compression,
                                  IoPool& io);

}  // namespace nes
