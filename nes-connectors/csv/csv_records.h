#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "nes-connectors/csv/field_table.h"
#include "nes-connectors/text/values/field_converter.h"

namespace nes {

// How one input's columns lie in its records.
struct CsvLayout {
  CsvShape shape;
  std::vector<size_t> field_of_column;
};

// One column's fields, with their quotes if they have any.
struct RawFields {
  RawFields(Text block, const FieldTable& table, const CsvShape& shape, size_t field)
      : bytes(block.data),
        bounds(table.bounds + field),
        stride(table.stride),
        ends_line(field + 1 == shape.fields && shape.syntax.terminator == '\n') {}

  Text operator()(uint32_t record) const {
    const uint32_t begin = bounds[record * stride] + 1;
    uint32_t end = bounds[(record * stride) + 1];
    if (ends_line && end > begin && bytes[end - 1] == '\r') --end;
    return {.data = bytes + begin, .size = end - begin};
  }

  const char* bytes;
  const uint32_t* bounds;
  size_t stride;
  bool ends_line;  // So it may end in the carriage return of a CRLF.
};

// Editors end a file with a line end, even if something else ends its records.
Text WithoutFinalLineEnd(Text records, char terminator);

std::unique_ptr<InputFormat> MakeCsvFormat(CsvLayout layout, Schema schema,
                                           FieldConverter converter);

}  // namespace nes
