// Rows on their way to a database, in the text form of PostgreSQL's COPY: a line each, with tabs
// between the values. NULL is \N, and \\ \t \n \r stand for those bytes. These are stored.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

#include "nes-runtime/output/output_format.h"

namespace nes {

// For SinkConnector::adapt.
absl::StatusOr<std::unique_ptr<OutputFormat>> EncodeAsRowText(std::unique_ptr<OutputFormat> unused,
                                                              const Options& options,
                                                              const Schema& schema);

using RowFields = std::vector<std::optional<std::string>>;

// Takes the first row off `rows`.
RowFields TakeRow(absl::string_view& rows);

void AppendRow(const RowFields& values, std::string& rows);

// Whether a database can take `bytes` as text: they are UTF-8, without a zero.
bool IsCleanText(absl::string_view bytes);

// With U+FFFD for what is not.
std::string CleanText(absl::string_view bytes);

}  // namespace nes
