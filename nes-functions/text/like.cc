#include <algorithm>
#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/strip.h"

#include "nes-common/conversion/utf8.h"
#include "nes-common/simd/scan.h"
#include "nes-common/status.h"
#include "nes-common/suggestion.h"
#include "nes-functions/native/native_call.h"
#include "nes-functions/scalar_function.h"
#include "nes-functions/text/letter_case.h"
#include "nes-functions/type_rules.h"

namespace nes {
namespace {

absl::string_view TakeCharacter(absl::string_view& text) {
  const absl::string_view character = text.substr(0, SizeOfCharacters(text, 1));
  text.remove_prefix(character.size());
  return character;
}

// What stands between two `%`: fixed texts, with one `_` between each two.
struct Segment {
  std::vector<std::string> texts = {""};

  // Removes a match from the start of `text`. Without one, `text` is of no further use.
  bool Consume(absl::string_view& text) const {
    for (size_t index = 0; index < texts.size(); ++index) {
      if (index > 0 && TakeCharacter(text).empty()) return false;
      if (!texts[index].empty() && !absl::ConsumePrefix(&text, texts[index])) return false;
    }
    return true;
  }

  // Removes all up to the end of the first match, which must reach the end if `is_last`.
  bool Find(absl::string_view& text, bool is_last) const {
    const bool is_fixed = texts.size() == 1;
    if (is_last && is_fixed) return absl::EndsWith(text, texts[0]);
    do {
      const size_t start = FindText({text.data(), text.size()}, texts[0]);
      if (start == absl::string_view::npos) return false;
      text.remove_prefix(is_fixed ? start + texts[0].size() : start);
      if (is_fixed) return true;
      if (absl::string_view rest = text; Consume(rest) && (!is_last || rest.empty())) {
        text = rest;
        return true;
      }
    } while (!TakeCharacter(text).empty());
    return false;
  }
};

class LikePattern {
 public:
  static absl::StatusOr<LikePattern> Make(absl::string_view pattern, absl::string_view escape,
                                          bool ignores_case) {
    // A literal cannot end in a single backslash, which would shield its closing quote.
    if (escape == R"(\\)") escape.remove_suffix(1);
    if (CountCharacters(escape) > 1) {
      return InvalidInput("ESCAPE takes one character, but got %s.", Excerpt(escape));
    }
    LikePattern result;
    for (absl::string_view rest = pattern; !rest.empty();) {
      const bool escaped = !escape.empty() && absl::ConsumePrefix(&rest, escape);
      if (rest.empty()) {
        return InvalidInput("The pattern %s ends in its escape character. Double that to match it.",
                            Excerpt(pattern));
      }
      NES_RETURN_IF_ERROR(result.Add(TakeCharacter(rest), escaped, ignores_case));
    }
    return result;
  }

  // Taking each segment's first match loses none, so this never backtracks over a `%`.
  bool Matches(Text padded) const {
    absl::string_view text = padded.view();
    if (!segments_[0].Consume(text)) return false;
    for (size_t index = 1; index < segments_.size(); ++index) {
      if (!segments_[index].Find(text, index + 1 == segments_.size())) return false;
    }
    return segments_.size() > 1 || text.empty();
  }

 private:
  absl::Status Add(absl::string_view character, bool escaped, bool ignores_case) {
    if (!escaped && character == "%") {
      segments_.emplace_back();
    } else if (!escaped && character == "_") {
      segments_.back().texts.emplace_back();
    } else {
      NES_ASSIGN_OR_RETURN(const std::string fixed,
                           ignores_case ? LowerCase(character) : std::string(character));
      segments_.back().texts.back() += fixed;
    }
    return absl::OkStatus();
  }

  std::vector<Segment> segments_ = {Segment()};
};

std::optional<Signature> ResolveLike(CallTypes types) {
  if (!std::ranges::all_of(types.arguments, MayBeText)) return std::nullopt;
  return Signature{.parameters = std::vector(types.arguments.size(), Type::kText),
                   .result = Type::kBoolean};
}

absl::Status CheckLike(Literals literals) {
  if (literals[2] == nullptr) return absl::OkStatus();
  const absl::string_view pattern =
      literals[1] == nullptr ? absl::string_view() : literals[1]->text;
  return LikePattern::Make(pattern, literals[2]->text, false).status();
}

void Match(const absl::StatusOr<LikePattern>& pattern, bool ignores_case, NativeCall& call) {
  const auto text = FromWord<Text>(call.arguments[0]);
  if (!pattern.ok()) {
    call.status = pattern.status();
  } else if (!ignores_case) {
    call.result = ToWord(pattern->Matches(text));
  } else if (absl::StatusOr<std::string> lower = LowerCase(text.view()); lower.ok()) {
    const size_t size = lower->size();
    lower->resize(size + kTextPadding);
    call.result = ToWord(pattern->Matches({lower->data(), size}));
  } else {
    call.status = lower.status();
  }
}

template <bool IgnoresCase>
Value EmitLike(ExpressionBuilder& builder, Arguments& arguments) {
  NativeFunction function{.result = Type::kBoolean};
  const Literals literals = arguments.literals();
  if (literals[1] != nullptr && literals[2] != nullptr) {
    function.run = [pattern = LikePattern::Make(literals[1]->text, literals[2]->text, IgnoresCase)](
                       NativeCall& call) {
      Match(pattern, IgnoresCase, call);
    };
    return builder.Call(function, {arguments[0]});
  }
  function.run = [](NativeCall& call) {
    Match(LikePattern::Make(FromWord<Text>(call.arguments[1]).view(),
                            FromWord<Text>(call.arguments[2]).view(), IgnoresCase),
          IgnoresCase, call);
  };
  return builder.Call(function, {arguments[0], arguments[1], arguments[2]});
}

template <bool IgnoresCase>
ScalarFunction Like(const char* name, const char* summary, const Example& example) {
  return {
      .name = name,
      .notation = Notation::kSyntax,
      .fewest_arguments = 2,
      .most_arguments = 3,
      .defaults = {Constant::OfText("")},
      .resolve = ResolveLike,
      .check = CheckLike,
      .takes = "a text and a pattern",
      .summary = summary,
      .example = example,
      .emit = EmitLike<IgnoresCase>,
  };
}

const ScalarRegistration kLike(Like<false>(
    "LIKE",
    "Whether a text matches a pattern, in which `%` stands for any characters and `_` for one. "
    "After `ESCAPE '!'`, `!%` stands for itself.",
    {.sql = "'pump-7' LIKE 'p%-_'", .yields = "true"}));

const ScalarRegistration kLikeInAnyCase(Like<true>("ILIKE", "`LIKE` without regard to case.",
                                                   {.sql = "'Pump' ILIKE 'pu%'",
                                                    .yields = "true"}));

}  // namespace
}  // namespace nes
