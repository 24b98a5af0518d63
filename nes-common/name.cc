#include "nes-common/name.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"

#include "nes-common/status.h"
#include "nes-common/suggestion.h"

namespace nes {

std::string Name::Folded() const { return quoted ? spelling : absl::AsciiStrToUpper(spelling); }

std::vector<size_t> MatchName(const Name& wanted, absl::Span<const Name> candidates) {
  std::vector<size_t> exact;
  std::vector<size_t> loose;
  for (size_t index = 0; index < candidates.size(); ++index) {
    if (!absl::EqualsIgnoreCase(candidates[index].spelling, wanted.spelling)) continue;
    loose.push_back(index);
    if (candidates[index].Folded() == wanted.Folded()) exact.push_back(index);
  }
  if (!loose.empty()) return exact.empty() ? loose : exact;
  const std::string essence = EssenceOf(wanted.spelling);
  for (size_t index = 0; index < candidates.size() && !essence.empty(); ++index) {
    const std::string& spelling = candidates[index].spelling;
    const bool is_spaced = spelling.find_first_of(" -") != std::string::npos;
    if (is_spaced && candidates[index].quoted && EssenceOf(spelling) == essence)
      loose.push_back(index);
  }
  return loose;
}

std::string EssenceOf(absl::string_view name) {
  std::string essence = absl::AsciiStrToLower(name);
  std::erase_if(essence, [](char byte) {
    return absl::ascii_isspace(byte) || absl::StrContains("_-.#", byte);
  });
  return essence;
}

Name UniqueNames::Claim(const Name& wanted) {
  Name name = wanted;
  for (int number = 1; !taken_.insert(name.Folded()).second; ++number) {
    name.spelling = absl::StrCat(wanted.spelling, "_", number);
  }
  return name;
}

std::vector<std::string> Spellings(absl::Span<const Name> names) {
  std::vector<std::string> spellings;
  spellings.reserve(names.size());
  for (const Name& name : names) spellings.push_back(name.spelling);
  return spellings;
}

absl::Status CheckPlainName(absl::string_view name, absl::string_view kind) {
  constexpr size_t kLongest = 128;
  const auto allowed = [](char character) {
    return absl::ascii_isalnum(character) || absl::StrContains("_-.:[]", character);
  };
  if (!name.empty() && name.size() <= kLongest && name[0] != '-' &&
      std::ranges::all_of(name, allowed)) {
    return absl::OkStatus();
  }
  return InvalidInput("%s cannot name a %s. Use 1 to %d letters, digits and _ - . : [ ]",
                      Excerpt(name), kind, kLongest);
}

}  // namespace nes
