#include <array>
#include <iostream>

#include "nes-common/status.h"
#include "tests/fuzz/reading.h"
#include "tests/fuzz/targets.h"

namespace nes::test {
namespace {

Column Nullable(const char* name, Type type) {
  return {.name = {name}, .type = type, .nullable = true};
}

Schema SchemaFor(uint8_t choice) {
  const std::array<Schema, 4> schemas = {{
      {{.name = {"ts"}, .type = Type::kTimestamp},
       Nullable("name", Type::kText),
       Nullable("value", Type::kFloat64)},
      {Nullable("name", Type::kText)},
      {Nullable("id", Type::kInt16), Nullable("on", Type::kBoolean),
       Nullable("grade", Type::kChar)},
      {Nullable("a.b", ArrayOf(Type::kFloat32)), Nullable("a", Type::kJson)},
  }};
  return schemas[choice % schemas.size()];
}

void CheckCutsChangeNothing(absl::string_view bytes, const Expectation& expected,
                            size_t block_size) {
  const ReadResult whole = Read(bytes, expected, bytes.size() + 1);
  const ReadResult cut = Read(bytes, expected, block_size);
  if (whole != cut) std::cerr << whole << "\nin blocks of " << block_size << ":\n" << cut << "\n";
  NES_CHECK(whole == cut);
}

void FuzzFormat(absl::string_view input, absl::Span<const Options::Values> choices) {
  if (input.empty()) return;
  const auto choice = static_cast<uint8_t>(input[0]);
  const absl::string_view bytes = input.substr(1);
  const Options::Values& options = choices[choice / 4 % choices.size()];
  const size_t block_size = 1 + (choice / 16) + (bytes.size() / 16);
  const Expectation declared{.options = SourceOptions(options), .schema = SchemaFor(choice)};
  CheckCutsChangeNothing(bytes, declared, block_size);
  Read(bytes, declared, block_size + (bytes.size() / 3), /*is_live=*/true);
  if (const auto inferred = Infer(bytes, options); inferred.ok())
    CheckCutsChangeNothing(bytes, *inferred, block_size);
}

}  // namespace

void FuzzCsv(absl::string_view input) {
  FuzzFormat(
      input,
      {{},
       {{"header", "true"}, {"null_values", "-9|x"}},
       {{"tuple_delimiter", "|"}, {"decimal_mark", ","}},
       {{"skip_rows", "1"}, {"comment_prefix", "//"}, {"allow_commas_in_strings", "false"}}});
}

void FuzzJson(absl::string_view input) {
  FuzzFormat(input, {{{"format", "JSON"}},
                     {{"format", "JSON"}, {"one_per_line", "false"}},
                     {{"format", "JSON"}, {"tuple_delimiter", "|"}}});
}

}  // namespace nes::test
