#pragma once

#include <cstddef>
#include <string>

#include "nes-common/conversion/printing/print_value.h"

namespace nes {

// Prints values of one type as JSON, which is valid and on one line whatever their bytes. Numbers,
// booleans, arrays and JSON stand as they are. All else becomes a string, and so do nan and inf.
class JsonPrinter {
 public:
  // `print` is what PrinterFor gives for `type`.
  JsonPrinter(Type type, ValuePrinter print) : type_(type), print_(print) {}
  explicit JsonPrinter(Type type) : JsonPrinter(type, PrinterFor(type)) {}

  // REQUIRES: the value in `row` is not NULL.
  void Append(const ColumnData& column, size_t row, std::string& output) const;

 private:
  Type type_;
  ValuePrinter print_;
};

// What PrinterFor gives for an array of `element_type`.
ValuePrinter ArrayPrinterFor(Type element_type, FloatStyle style);

}  // namespace nes
