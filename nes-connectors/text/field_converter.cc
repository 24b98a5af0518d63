#include "nes-connectors/text/field_converter.h"

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"

#include "nes-common/suggestion.h"

namespace nes {

bool FieldConverter::Accepts(Type type, Text field) const {
  if (int64_t time = 0; type == Type::kTimestamp) return timestamps_.Read(field, time);
  return DispatchOnParser(type, [&]<typename Stored>(auto parse) {
    Stored value{};
    return parse(field, value);
  });
}

std::string FieldConverter::Explain(const Column& column, Text field) const {
  if (absl::StripAsciiWhitespace(field.view()).empty()) {
    return absl::StrFormat("`%s` is empty, but is declared NOT NULL.", column.name.spelling);
  }
  return absl::StrFormat(
      "`%s` has %s, but is declared %s, which is %s.", column.name.spelling, Excerpt(field.view()),
      NameOf(column.type),
      column.type == Type::kTimestamp ? timestamps_.syntax() : DescribeSyntax(column.type));
}

}  // namespace nes
