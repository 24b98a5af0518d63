// For a sink that sends a message for each row.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

#include "nes-runtime/output/output_format.h"

namespace nes {

// Appends one attribute of a row's message.
using AttributeWriter = std::function<void(const Batch& batch, size_t row, std::string& output)>;

// The value in that column as plain text. NULL gives nothing.
AttributeWriter WriteColumn(const Schema& schema, size_t column);

// Each payload is a record of `format`, without its line end. See nes-runtime/message.h.
std::unique_ptr<OutputFormat> EncodeAsMessages(std::unique_ptr<OutputFormat> format, Schema schema,
                                               std::vector<AttributeWriter> attributes);

}  // namespace nes
