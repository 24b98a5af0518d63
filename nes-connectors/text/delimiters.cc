#include "nes-connectors/text/delimiters.h"

#include <utility>

#include "nes-common/status.h"
#include "nes-common/suggestion.h"

namespace nes {

OptionDeclaration FieldDelimiterOption() {
  return {.name = "field_delimiter",
          .kind = OptionKind::kCharacter,
          .default_value = ",",
          .summary = "What separates fields."};
}

OptionDeclaration TerminatorOption() {
  return {.name = "tuple_delimiter",
          .kind = OptionKind::kTerminator,
          .summary = "What ends a record. Default: `\\n`; a source also finds CRLF and CR."};
}

OptionDeclaration CsvOnlyOption(std::string name, OptionKind kind) {
  return {.name = std::move(name),
          .kind = kind,
          .summary = "Only for CSV, but upstream's scripts may give it. It changes nothing."};
}

std::string TerminatorOf(const Options& options) {
  return options.Has("tuple_delimiter") ? options.GetText("tuple_delimiter") : "\n";
}

absl::Status CheckDelimitersDiffer(const Options& options) {
  if (!options.Has("field_delimiter")) return absl::OkStatus();
  const std::string& delimiter = options.GetText("field_delimiter");
  if (delimiter != TerminatorOf(options)) return absl::OkStatus();
  return InvalidInput("`field_delimiter` and `tuple_delimiter` are both %s. Change one.",
                      Excerpt(delimiter));
}

}  // namespace nes
