#include "nes-common/options.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"

#include "nes-common/status.h"
#include "nes-common/suggestion.h"
#include "nes-common/time/duration.h"

namespace nes {
namespace {

absl::StatusOr<std::string> CheckChoice(const OptionDeclaration& option, absl::string_view value) {
  std::string choice = absl::AsciiStrToLower(value);
  if (std::ranges::count(option.choices, choice) > 0) return choice;
  return InvalidInput("`%s` cannot be %s.%s", option.name, Excerpt(value),
                      Suggest(value, option.choices));
}

absl::StatusOr<std::string> CheckInteger(const OptionDeclaration& option, absl::string_view value) {
  int64_t number = 0;
  if (absl::SimpleAtoi(value, &number) && number >= option.least && number <= option.most) {
    return absl::StrCat(number);
  }
  return InvalidInput("`%s` takes a whole number from %d to %d, not %s.", option.name, option.least,
                      option.most, Excerpt(value));
}

absl::StatusOr<std::string> CheckNumber(const OptionDeclaration& option, absl::string_view value) {
  double number = 0;
  if (absl::SimpleAtod(value, &number) && std::isfinite(number) && number >= 0) {
    return std::string(value);
  }
  return InvalidInput("`%s` takes a number that is not negative, not %s.", option.name,
                      Excerpt(value));
}

absl::StatusOr<std::string> CheckBytes(const OptionDeclaration& option, absl::string_view value) {
  constexpr auto kUnits = std::to_array<std::pair<absl::string_view, double>>({{"", 1},
                                                                               {"B", 1},
                                                                               {"KB", 1e3},
                                                                               {"MB", 1e6},
                                                                               {"GB", 1e9},
                                                                               {"KIB", 0x1p10},
                                                                               {"MIB", 0x1p20},
                                                                               {"GIB", 0x1p30}});
  const std::string upper_case = absl::AsciiStrToUpper(absl::StripAsciiWhitespace(value));
  for (const auto& [unit, factor] : kUnits) {
    absl::string_view digits = upper_case;
    double number = 0;
    if (!absl::ConsumeSuffix(&digits, unit) || !absl::SimpleAtod(digits, &number)) continue;
    const double bytes = number * factor;
    if (bytes >= 1 && bytes <= 0x1p60) return absl::StrCat(static_cast<uint64_t>(bytes));
  }
  return InvalidInput("`%s` takes a number of bytes, or a size such as '10 MB' or '1 GiB', not %s.",
                      option.name, Excerpt(value));
}

// What is not a valid escape, such as a lone backslash, stands for itself.
std::string DecodeEscapes(absl::string_view value) {
  std::string decoded;
  return absl::CUnescape(value, &decoded) ? decoded : std::string(value);
}

bool CanDelimit(absl::string_view value) {
  return value.size() == 1 && value != "\"" && absl::ascii_isascii(value[0]);
}

absl::StatusOr<std::string> CheckCharacter(const OptionDeclaration& option,
                                           absl::string_view value) {
  std::string character = DecodeEscapes(value);
  if (CanDelimit(character) && character != "\r" && character != "\n") return character;
  return InvalidInput(
      R"(`%s` takes one character other than a quote or a line end, such as ';' or '\t', not %s.)",
      option.name, Excerpt(value));
}

absl::StatusOr<std::string> CheckTerminator(const OptionDeclaration& option,
                                            absl::string_view value) {
  std::string terminator = DecodeEscapes(value);
  if (CanDelimit(terminator) || terminator == "\r\n") return terminator;
  return InvalidInput(
      R"(`%s` takes '\r\n' or one character other than a quote, such as '\n' or '|', not %s.)",
      option.name, Excerpt(value));
}

absl::StatusOr<std::string> CheckKind(const OptionDeclaration& option, absl::string_view value) {
  switch (option.kind) {
    case OptionKind::kText:
      if (value.empty()) return InvalidInput("`%s` cannot be empty.", option.name);
      return std::string(value);
    case OptionKind::kCount:
      if (uint64_t count = 0; absl::SimpleAtoi(value, &count)) return absl::StrCat(count);
      return InvalidInput("`%s` takes a whole number, not %s.", option.name, Excerpt(value));
    case OptionKind::kInteger:
      return CheckInteger(option, value);
    case OptionKind::kNumber:
      return CheckNumber(option, value);
    case OptionKind::kBytes:
      return CheckBytes(option, value);
    case OptionKind::kBoolean:
      if (bool flag = false; absl::SimpleAtob(value, &flag)) return flag ? "true" : "false";
      return InvalidInput("`%s` takes TRUE or FALSE, not %s.", option.name, Excerpt(value));
    case OptionKind::kDuration: {
      NES_ASSIGN_OR_RETURN(const absl::Duration duration, ParseDuration(value));
      return DescribeDuration(duration);
    }
    case OptionKind::kChoice:
      return CheckChoice(option, value);
    case OptionKind::kCharacter:
      return CheckCharacter(option, value);
    case OptionKind::kTerminator:
      return CheckTerminator(option, value);
  }
  NES_UNREACHABLE();
}

}  // namespace

absl::StatusOr<std::string> CheckOption(const OptionDeclaration& option, absl::string_view value) {
  NES_ASSIGN_OR_RETURN(std::string canonical, CheckKind(option, value));
  if (option.check != nullptr) NES_RETURN_IF_ERROR(option.check(canonical));
  return canonical;
}

std::vector<OptionDeclaration> JoinOptions(
    std::initializer_list<std::vector<OptionDeclaration>> lists) {
  std::vector<OptionDeclaration> options;
  for (const std::vector<OptionDeclaration>& list : lists)
    options.insert(options.end(), list.begin(), list.end());
  return options;
}

absl::StatusOr<Options> Options::Make(const std::vector<OptionDeclaration>& declared,
                                      Values given) {
  Options options;
  for (const OptionDeclaration& option : declared) {
    if (const auto entry = given.extract(option.name)) {
      NES_ASSIGN_OR_RETURN(options.values_[option.name], CheckOption(option, entry.mapped()));
    } else if (option.default_value) {
      options.values_[option.name] = *option.default_value;
    } else if (option.required) {
      return InvalidInput("The option `%s` is missing. %s", option.name, option.summary);
    }
  }
  if (!given.empty()) return InvalidInput("Unknown option `%s`.", given.begin()->first);
  return options;
}

const std::string& Options::GetText(const std::string& name) const {
  const auto found = values_.find(name);
  NES_CHECK(found != values_.end());
  return found->second;
}

uint64_t Options::GetCount(const std::string& name) const {
  uint64_t count = 0;
  NES_CHECK(absl::SimpleAtoi(GetText(name), &count));
  return count;
}

int64_t Options::GetInteger(const std::string& name) const {
  int64_t number = 0;
  NES_CHECK(absl::SimpleAtoi(GetText(name), &number));
  return number;
}

double Options::GetNumber(const std::string& name) const {
  double number = 0;
  NES_CHECK(absl::SimpleAtod(GetText(name), &number));
  return number;
}

bool Options::GetBoolean(const std::string& name) const { return GetText(name) == "true"; }

absl::Duration Options::GetDuration(const std::string& name) const {
  const absl::StatusOr<absl::Duration> duration = ParseDuration(GetText(name));
  NES_CHECK(duration.ok());
  return *duration;
}

}  // namespace nes
