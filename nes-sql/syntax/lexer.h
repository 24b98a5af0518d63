#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

#include "nes-sql/location.h"

namespace nes::sql {

inline constexpr size_t kLongestScript = size_t{8} << 20;

enum class TokenKind : uint8_t { kWord, kQuotedName, kString, kInteger, kDecimal, kSymbol, kEnd };

struct Token {
  TokenKind kind = TokenKind::kEnd;
  std::string text;  // Without its quotes.
  Location location;
};

// The tokens of `script`, the last of which is kEnd. Keywords are plain words.
absl::StatusOr<std::vector<Token>> Tokenize(absl::string_view script);

}  // namespace nes::sql
