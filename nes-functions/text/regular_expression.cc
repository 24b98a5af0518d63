// RE2 matches in time linear in the text, so no pattern can stall a query.
#include <algorithm>
#include <array>
#include <memory>
#include <string>

#include "absl/container/inlined_vector.h"
#include "absl/strings/str_cat.h"
#include "re2/re2.h"

#include "nes-common/conversion/utf8.h"
#include "nes-common/status.h"
#include "nes-common/suggestion.h"
#include "nes-functions/native/native_function.h"

namespace nes {
namespace {

// The whole match, and the groups that \1 to \9 can name.
using Groups = std::array<re2::StringPiece, 10>;

re2::StringPiece PieceOf(absl::string_view text) { return {text.data(), text.size()}; }

struct Pattern {
  static absl::StatusOr<Pattern> Prepare(absl::string_view text) {
    auto compiled = std::make_unique<const RE2>(PieceOf(text), RE2::Quiet);
    if (compiled->ok()) return Pattern{std::move(compiled)};
    return InvalidInput("%s is not a regular expression in RE2's syntax: %s.", Excerpt(text),
                        Printable(compiled->error().substr(0, 100)));
  }

  // Finds the first match at or after `start`, and fills `groups`.
  bool Find(absl::string_view text, size_t start, absl::Span<re2::StringPiece> groups) const {
    return compiled->Match(PieceOf(text), start, text.size(), RE2::UNANCHORED, groups.data(),
                           static_cast<int>(groups.size()));
  }

  std::unique_ptr<const RE2> compiled;
};

struct ReplaceOptions {
  static absl::StatusOr<ReplaceOptions> Prepare(absl::string_view text) {
    if (text.empty() || text == "g") return ReplaceOptions{.replaces_all = !text.empty()};
    return InvalidInput(
        "Unknown option %s. Give 'g' to replace every match; other flags go in the pattern, as in "
        "'(?i)pump'.",
        Excerpt(text));
  }

  bool replaces_all = false;
};

bool Matches(absl::string_view text, const Pattern& pattern) { return pattern.Find(text, 0, {}); }

bool MatchesFully(absl::string_view text, const Pattern& pattern) {
  return RE2::FullMatch(PieceOf(text), *pattern.compiled);
}

absl::Status CheckGroup(const Pattern& pattern, int64_t group) {
  const int count = pattern.compiled->NumberOfCapturingGroups();
  if (group >= 0 && group <= count) return absl::OkStatus();
  return InvalidInput(
      "There is no group %d: the pattern has %s. Put parentheses around the part "
      "that you want, or ask for 0, the whole match.",
      group, CountOf(count, "group"));
}

absl::StatusOr<std::optional<absl::string_view>> Extract(absl::string_view text,
                                                         const Pattern& pattern, int64_t group) {
  NES_RETURN_IF_ERROR(CheckGroup(pattern, group));
  absl::InlinedVector<re2::StringPiece, 10> groups(group + 1);
  if (!pattern.Find(text, 0, absl::MakeSpan(groups)) || groups.back().data() == nullptr) {
    return std::nullopt;
  }
  return absl::string_view(groups.back().data(), groups.back().size());
}

absl::Status CheckExtract(Literals literals) {
  if (literals[1] == nullptr) return absl::OkStatus();
  NES_ASSIGN_OR_RETURN(const Pattern pattern, Pattern::Prepare(literals[1]->text));
  return CheckGroup(pattern, literals[2] == nullptr ? 0 : static_cast<int64_t>(literals[2]->bits));
}

absl::Status CheckReplacement(const Pattern& pattern, absl::string_view replacement) {
  std::string error;
  if (pattern.compiled->CheckRewriteString(PieceOf(replacement), &error)) return absl::OkStatus();
  return InvalidInput("%s will not do as a replacement. %s", Excerpt(replacement), error);
}

// Unlike RE2's Rewrite, this stops at the limit. REQUIRES: `replacement` has been checked.
absl::Status AppendReplacement(absl::string_view replacement, const Groups& groups,
                               std::string& output) {
  for (size_t index = 0; index < replacement.size(); ++index) {
    const bool is_escaped = replacement[index] == '\\';
    if (is_escaped) ++index;
    if (!is_escaped || replacement[index] == '\\') {
      output += replacement[index];
    } else {
      const re2::StringPiece group = groups[replacement[index] - '0'];
      output.append(group.begin(), group.end());
    }
    NES_RETURN_IF_ERROR(CheckTextSize(output.size()));
  }
  return absl::OkStatus();
}

absl::StatusOr<std::string> Replace(absl::string_view text, const Pattern& pattern,
                                    absl::string_view replacement, const ReplaceOptions& options) {
  NES_RETURN_IF_ERROR(CheckReplacement(pattern, replacement));
  Groups groups;
  const auto wanted = absl::MakeSpan(groups).first(1 + RE2::MaxSubmatch(PieceOf(replacement)));
  std::string result;
  size_t copied = 0;  // Also where the last match ended.
  for (size_t from = 0; from <= text.size() && pattern.Find(text, from, wanted);) {
    const size_t begin = groups[0].data() - text.data();
    const size_t end = begin + groups[0].size();
    // An empty match right after another one does not count.
    if (end > copied || from == 0) {
      absl::StrAppend(&result, text.substr(copied, begin - copied));
      NES_RETURN_IF_ERROR(AppendReplacement(replacement, groups, result));
      copied = end;
    }
    if (!options.replaces_all) break;
    from = end > begin ? end : end + std::max<size_t>(CharacterLength(text.substr(end)), 1);
  }
  absl::StrAppend(&result, text.substr(copied));
  return result;
}

absl::Status CheckReplace(Literals literals) {
  if (literals[3] != nullptr) {
    NES_RETURN_IF_ERROR(ReplaceOptions::Prepare(literals[3]->text).status());
  }
  if (literals[1] == nullptr) return absl::OkStatus();
  NES_ASSIGN_OR_RETURN(const Pattern pattern, Pattern::Prepare(literals[1]->text));
  return literals[2] == nullptr ? absl::OkStatus() : CheckReplacement(pattern, literals[2]->text);
}

const ScalarRegistration kMatches(Native<Matches>({
    .name = "REGEXP_MATCHES",
    .takes = "a text and a regular expression",
    .summary = "Whether a regular expression, in RE2's syntax, matches somewhere in a text.",
    .example = {.sql = R"(REGEXP_MATCHES('pump-7', '\d$'))", .yields = "true"},
}));

const ScalarRegistration kMatchesFully(Native<MatchesFully>({
    .name = "REGEXP_FULL_MATCH",
    .takes = "a text and a regular expression",
    .summary = "Whether a regular expression matches a whole text.",
    .example = {.sql = "REGEXP_FULL_MATCH('pump-7', '[a-z]+')", .yields = "false"},
}));

const ScalarRegistration kExtract(Native<Extract>({
    .name = "REGEXP_EXTRACT",
    .defaults = {Constant::Integer(Type::kInt64, 0)},
    .check = CheckExtract,
    .takes = "a text, a regular expression and perhaps the number of a group",
    .summary = "The first match, or one group of it. NULL if there is none.",
    .example = {.sql = R"(REGEXP_EXTRACT('t=21C', '(\d+)C', 1))", .yields = "21"},
}));

const ScalarRegistration kReplace(Native<Replace>({
    .name = "REGEXP_REPLACE",
    .defaults = {Constant::OfText("")},
    .check = CheckReplace,
    .takes = "a text, a regular expression, a replacement and perhaps 'g'",
    .summary = R"(Replaces the first match or, with `'g'`, all. `\1` stands for the first group.)",
    .example = {.sql = R"(REGEXP_REPLACE('a1b2', '(\d)', '<\1>', 'g'))", .yields = "a<1>b<2>"},
}));

}  // namespace
}  // namespace nes
