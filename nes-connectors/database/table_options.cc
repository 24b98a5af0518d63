#include "nes-connectors/database/table_options.h"

#include "nes-common/status.h"

namespace nes {
namespace {

OptionDeclaration TableNameOption() {
  const auto check = [](absl::string_view name) {
    return name.find('\0') == absl::string_view::npos
               ? absl::OkStatus()
               : InvalidInput("A table's name takes no zero byte.");
  };
  return {.name = kTableName,
          .required = true,
          .summary =
              "Its name where it lies, as `name` or `schema.name`. CREATE TABLE gives its own, in "
              "lower case.",
          .check = check};
}

absl::Status CheckCursorOptions(const Options& options) {
  if (ReadsInserts(options) || (!options.Has(kAfterCursor) && !options.Has(kCursorColumn)))
    return absl::OkStatus();
  return InvalidInput("`%s` and `%s` go with rows = 'inserted'.", kAfterCursor, kCursorColumn);
}

std::vector<std::string> ListAttributeColumns(const Options& options) {
  if (!options.Has(kCursorColumn)) return {};
  return {options.GetText(kCursorColumn)};
}

}  // namespace

Declaration DeclareTableSource(std::string name, std::string summary,
                               const std::vector<OptionDeclaration>& own) {
  const std::vector<OptionDeclaration> reading = {
      {.name = kTableRows,
       .kind = OptionKind::kChoice,
       .choices = {"all", "inserted"},
       .default_value = "all",
       .summary = "Those that it has, or those that are inserted from now on. ISTREAM sets this."},
      {.name = kCursorColumn,
       .summary = "A column for each inserted row's cursor. A monitoring select sets this."},
      {.name = kAfterCursor,
       .kind = OptionKind::kInteger,
       .least = INT64_MIN,
       .most = INT64_MAX,
       .summary = "Begin with the inserts after this cursor."}};
  return {.name = std::move(name),
          .summary = std::move(summary),
          .options = JoinOptions({{TableNameOption()}, own, reading}),
          .fixed_options = {{"format", "JSON"}},
          .hides_format = true,
          .framing = Framing::kMessages,
          .attribute_columns = ListAttributeColumns,
          .check_options = CheckCursorOptions};
}

Declaration DeclareTableSink(std::string name, std::string summary,
                             const std::vector<OptionDeclaration>& own) {
  const OptionDeclaration key{.name = kTableKey,
                              .summary =
                                  "Columns, with commas. A row replaces the one that has the same "
                                  "values in them. PRIMARY KEY sets this."};
  return {.name = std::move(name),
          .summary = std::move(summary),
          .options = JoinOptions({{TableNameOption(), key}, own}),
          .fixed_options = {{"format", "JSON"}},
          .hides_format = true};
}

}  // namespace nes
