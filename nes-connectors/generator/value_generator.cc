#include "nes-connectors/generator/value_generator.h"

#include <array>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"

#include "nes-common/status.h"
#include "nes-common/suggestion.h"

namespace nes {
namespace {

struct EntryKind {
  absl::string_view name;
  absl::string_view parameters;
  MadeGenerator (*make)(const EntryWords& words);
};

constexpr auto kKinds = std::to_array<EntryKind>({
    {"SEQUENCE", "type start end step", MakeSequence},
    {"NORMAL_DISTRIBUTION", "type mean stddev", MakeNormalDistribution},
    {"WORDLIST", "path", MakeWordList},
    {"RANDOMSTR", "min max", MakeRandomString},
});

EntryWords SplitWords(absl::string_view text) {
  return absl::StrSplit(text, absl::ByAnyChar(" \t"), absl::SkipEmpty());
}

MadeGenerator ParseEntry(absl::string_view entry) {
  const absl::string_view name = SplitWords(entry).front();
  const absl::string_view rest = absl::StripAsciiWhitespace(entry.substr(name.size()));
  std::vector<std::string> names;
  for (const EntryKind& kind : kKinds) {
    names.emplace_back(kind.name);
    if (!absl::EqualsIgnoreCase(name, kind.name)) continue;
    // A path may have blanks in it.
    const EntryWords words = kind.parameters == "path" ? EntryWords{rest} : SplitWords(rest);
    if (rest.empty() || words.size() != SplitWords(kind.parameters).size()) {
      return InvalidInput("Write it as `%s %s`, and put commas between entries.", kind.name,
                          kind.parameters);
    }
    return kind.make(words);
  }
  return InvalidInput("Unknown kind of entry %s.%s", Excerpt(name), Suggest(name, names));
}

}  // namespace

absl::StatusOr<std::vector<std::unique_ptr<ValueGenerator>>> ParseGeneratorSchema(
    absl::string_view text) {
  std::vector<std::unique_ptr<ValueGenerator>> generators;
  for (absl::string_view entry :
       absl::StrSplit(text, absl::ByAnyChar(",\n"), absl::SkipWhitespace())) {
    entry = absl::StripAsciiWhitespace(entry);
    MadeGenerator generator = ParseEntry(entry);
    NES_RETURN_IF_ERROR(WithContext(
        generator.status(),
        absl::StrCat("Entry ", generators.size() + 1, " of generator_schema, ", Excerpt(entry))));
    generators.push_back(*std::move(generator));
  }
  if (generators.empty()) {
    return InvalidInput(
        "`generator_schema` has no entries. Give one for each column, such as 'SEQUENCE UINT64 0 "
        "100 1'.");
  }
  return generators;
}

}  // namespace nes
