#include "nes-common/conversion/printing/json_printer.h"

#include <array>
#include <utility>

#include "nes-common/conversion/utf8.h"
#include "nes-common/data/array.h"
#include "nes-common/data/type_dispatch.h"
#include "nes-common/json/normalize.h"

namespace nes {
namespace {

constexpr size_t kElementTypes = static_cast<size_t>(Type::kJson) + 1;

void AppendArray(const ArrayView& array, FloatStyle style, std::string& output) {
  const JsonPrinter printer(array.element_type(), PrinterFor(array.element_type(), style));
  output += '[';
  DispatchOnStorage(array.element_type(), [&]<typename Stored>() {
    for (size_t index = 0; index < array.size(); ++index) {
      if (index > 0) output += ',';
      if (array.IsNull(index)) {
        output += "null";
        continue;
      }
      auto element = array.Get<Stored>(index);
      printer.Append({.values = &element}, 0, output);
    }
  });
  output += ']';
}

template <Type ElementType, FloatStyle Style>
void PrintArray(const ColumnData& column, size_t row, std::string& output) {
  AppendArray(ArrayView(ElementType, column.As<Text>()[row]), Style, output);
}

// A ValuePrinter is a plain function, so each type of element needs its own.
template <FloatStyle Style, size_t... Number>
constexpr auto ListArrayPrinters(std::index_sequence<Number...> /*types*/) {
  return std::array<ValuePrinter, kElementTypes>{PrintArray<static_cast<Type>(Number), Style>...};
}

template <FloatStyle Style>
// NOLINTNEXTLINE(google-readability-casting): it takes the substituted Style for a cast.
constexpr auto kArrayPrinters = ListArrayPrinters<Style>(std::make_index_sequence<kElementTypes>());

}  // namespace

void JsonPrinter::Append(const ColumnData& column, size_t row, std::string& output) const {
  if (IsStoredAsText(type_) && !IsArray(type_)) {
    // JSON is checked again, because it may have come from a peer.
    const absl::string_view text = column.As<Text>()[row].view();
    if (type_ != Type::kJson || !AppendNormalizedJson(text, output)) AppendJsonString(text, output);
    return;
  }
  const size_t start = output.size();
  print_(column, row, output);
  if (IsInteger(type_) || type_ == Type::kBoolean || IsArray(type_)) return;
  const bool is_finite_float = IsFloat(type_) && output.find('n', start) == std::string::npos;
  if (is_finite_float) return;
  const std::string printed = output.substr(start);
  output.resize(start);
  AppendJsonString(printed, output);
}

ValuePrinter ArrayPrinterFor(Type element_type, FloatStyle style) {
  const auto& printers = style == FloatStyle::kShortest ? kArrayPrinters<FloatStyle::kShortest>
                                                        : kArrayPrinters<FloatStyle::kSixDecimals>;
  return printers[static_cast<size_t>(element_type)];
}

}  // namespace nes
