#include "nes-sql/syntax/signals/pattern_parts.h"

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"

#include "nes-sql/syntax/terms/term_parser.h"

namespace nes::sql {
namespace {

constexpr uint64_t kMostRepetitions = 5000;

absl::StatusOr<std::optional<uint64_t>> AcceptCount(TokenCursor& cursor) {
  if (cursor.Peek().kind != TokenKind::kInteger) return std::nullopt;
  const Token& token = cursor.Take();
  uint64_t count = 0;
  if (absl::SimpleAtoi(token.text, &count) && count <= kMostRepetitions) return count;
  return ErrorAt(token.location,
                 "A repetition counts up to %d. Leave it open, and test COUNT(...) instead.",
                 kMostRepetitions);
}

}  // namespace

absl::StatusOr<PatternNode> ParseVariableOrGroup(TokenCursor& cursor, PatternParser parse_whole) {
  const TokenCursor::Nesting nesting(cursor);
  NES_RETURN_IF_ERROR(nesting.Check());
  if (cursor.Accept("(")) {
    NES_ASSIGN_OR_RETURN(PatternNode group, parse_whole(cursor));
    NES_RETURN_IF_ERROR(cursor.Expect(")"));
    return group;
  }
  PatternNode node{.location = cursor.Peek().location};
  NES_ASSIGN_OR_RETURN(node.variable, cursor.ExpectName("a variable of the pattern"));
  return node;
}

absl::StatusOr<PatternNode> ParseChain(TokenCursor& cursor, PatternNode::Kind kind,
                                       absl::string_view separator, PatternParser parse_part) {
  PatternNode chain{.kind = kind, .location = cursor.Peek().location};
  do {
    NES_ASSIGN_OR_RETURN(chain.parts.emplace_back(), parse_part(cursor));
  } while (cursor.Accept(separator));
  chain.location = cursor.Since(chain.location);
  return chain.parts.size() == 1 ? std::move(chain.parts[0]) : std::move(chain);
}

absl::StatusOr<PatternNode> ParseBounds(TokenCursor& cursor, PatternNode part,
                                        absl::string_view separator, absl::string_view closing) {
  PatternNode repetition{.kind = PatternNode::Kind::kRepetition};
  NES_ASSIGN_OR_RETURN(const std::optional<uint64_t> least, AcceptCount(cursor));
  repetition.least = least.value_or(0);
  repetition.most = least;
  if (cursor.Accept(separator)) {
    NES_ASSIGN_OR_RETURN(repetition.most, AcceptCount(cursor));
  } else if (!least) {
    return cursor.Unexpected("how often it is repeated");
  }
  NES_RETURN_IF_ERROR(cursor.Expect(closing));
  repetition.location = cursor.Since(part.location);
  if (repetition.most && *repetition.most < std::max<uint64_t>(repetition.least, 1))
    return ErrorAt(repetition.location,
                   "The upper bound must be at least 1, and no less than the lower.");
  repetition.parts.push_back(std::move(part));
  return repetition;
}

absl::Status ParsePattern(TokenCursor& cursor, PatternParser parse_whole, PatternCore& core) {
  const Location start = cursor.Peek().location;
  NES_ASSIGN_OR_RETURN(core.pattern, parse_whole(cursor));
  core.text = std::string(cursor.TextOf(cursor.Since(start)));
  std::ranges::replace_if(core.text, absl::ascii_isspace, ' ');
  absl::RemoveExtraAsciiWhitespace(&core.text);
  return absl::OkStatus();
}

absl::Status ParseKeysAndTime(TokenCursor& cursor, PatternCore& core) {
  if (cursor.Accept("PARTITION")) {
    NES_RETURN_IF_ERROR(cursor.Expect("BY"));
    NES_ASSIGN_OR_RETURN(core.keys, ParseList(cursor, ParseTerm));
  }
  if (!cursor.Accept("ORDER")) return absl::OkStatus();
  NES_RETURN_IF_ERROR(cursor.Expect("BY"));
  NES_ASSIGN_OR_RETURN(core.time, ParseTerm(cursor));
  cursor.Accept("ASC");
  if (!cursor.Sees("DESC") && !cursor.Sees(",")) return absl::OkStatus();
  return ErrorAt(cursor.Peek().location,
                 "A pattern goes by the time alone, from earlier to later. Leave out the rest; "
                 "rows of equal time keep their source's order.");
}

}  // namespace nes::sql
