// Any format, for a source that delivers messages. Each is whole, so one that is malformed costs
// only itself. Their attributes fill the columns that the source's declaration names.
#pragma once

#include <string>

#include "absl/status/statusor.h"

#include "nes-runtime/input/format/input_format.h"

namespace nes {

// Looks at the payloads in `sample`. The result has no preamble, and needs no further bytes.
absl::StatusOr<Detection> DetectMessages(const InputFormatFactory& format, const Sample& sample,
                                         const Expectation& expected);

// The payloads of the whole messages in `bytes`, each with a line end.
std::string ListPayloads(absl::string_view bytes);

}  // namespace nes
