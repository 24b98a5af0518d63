// A header is known by its names.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

#include "nes-common/data/schema.h"
#include "nes-connectors/csv/quoting.h"

namespace nes {

struct CsvHeader {
  size_t fields = 0;
  std::vector<size_t> field_of_column;
};

// Reads `record` as a header if it names declared columns, in any order and any case. It may have
// further fields. Returns nothing for data, and fails for a header that lacks a column.
//
// If `is_known_header`, it is one whatever it says, and columns that it does not name go by their
// position.
absl::StatusOr<std::optional<CsvHeader>> ReadCsvHeader(absl::string_view record,
                                                       const CsvSyntax& syntax,
                                                       const Schema& schema, bool is_known_header);

}  // namespace nes
