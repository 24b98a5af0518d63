#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "nes-connectors/csv/csv_records.h"
#include "nes-connectors/csv/detection/opening.h"
#include "nes-connectors/text/spelling.h"

namespace nes {

// All good records of a sample, once its shape is known.
class SampleTable {
 public:
  // The data starts at `begin`. The arguments must outlive the table.
  SampleTable(const Sample& sample, size_t begin, const CsvShape& shape, Arena& arena);

  size_t size() const { return table_.records; }

  // Without its kind.
  Cell At(uint32_t record, size_t field) const;

  SpellingSurvey Survey(const Schema& schema, const std::vector<size_t>& field_of_column) const;

  // If most values of an inferred text column are numbers or times: a warning that names one that
  // is not.
  std::optional<std::string> ExplainText(const Column& column, size_t field,
                                         const Options& options) const;

 private:
  const CsvShape& shape_;
  Arena& arena_;
  Text bytes_;
  FieldTable table_;
};

// What holds for a column's values unless they show otherwise.
Spelling UsualSpelling(const CsvShape& shape, const Options& options);

}  // namespace nes
