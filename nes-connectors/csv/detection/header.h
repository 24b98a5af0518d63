// Under a declared schema, a header is known by its names.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

#include "nes-common/data/schema.h"
#include "nes-connectors/csv/detection/opening.h"

namespace nes {

// What a column is called that has no name: column1 for the first.
std::string DefaultNameOf(size_t field);

// The cells as names, without a comment's mark before them or upstream's types after them.
std::vector<Name> NamesIn(const Row& row);

// Which fields of one row name the declared columns: in any order, case and spacing, and perhaps
// with a unit in brackets.
class HeaderMatch {
 public:
  // The arguments must outlive the match.
  HeaderMatch(const Row& row, const Schema& schema);

  // Whether it names every column.
  bool is_complete() const;

  // Whether it names enough of them to be meant as a header.
  bool is_likely() const;

  // For each column, its field. Fails if one is missing or named twice. If the row `is_known` to be
  // the header, columns that it does not name go by their position.
  absl::StatusOr<std::vector<size_t>> Arrange(bool is_known, char delimiter) const;

 private:
  bool AgreesWithPositions() const;

  const Row& row_;
  const Schema& schema_;
  std::vector<Name> names_;
  std::vector<std::vector<size_t>> matches_;  // For each column, the fields that name it.
};

}  // namespace nes
