#include "nes-rpc/security/tokens.h"

#include <openssl/rand.h>
#include <openssl/sha.h>

#include <algorithm>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"

#include "nes-common/conversion/utf8.h"
#include "nes-common/status.h"

namespace nes {
namespace {

constexpr size_t kShortestToken = 20;
constexpr size_t kLongestToken = 1000;
constexpr int kRandomBytes = 24;
constexpr absl::string_view kScheme = "Bearer ";

std::string DigestOf(absl::string_view token) {
  std::string digest(SHA256_DIGEST_LENGTH, '\0');
  SHA256(reinterpret_cast<const unsigned char*>(token.data()), token.size(),
         reinterpret_cast<unsigned char*>(digest.data()));
  return digest;
}

absl::StatusOr<Role> CheckLine(const std::vector<absl::string_view>& words) {
  for (const Role role : {Role::kReader, Role::kAdmin}) {
    if (words.size() != 2 || words[0] != NameOf(role)) continue;
    NES_RETURN_IF_ERROR(CheckToken(words[1]));
    return role;
  }
  return InvalidInput("Write `admin TOKEN` or `reader TOKEN`.");
}

}  // namespace

const char* NameOf(Role role) { return role == Role::kAdmin ? "admin" : "reader"; }

absl::Status RequireAdmin(Role role) {
  if (role == Role::kAdmin) return absl::OkStatus();
  return absl::PermissionDeniedError(
      "You may only read here. That takes an admin, with an admin's token.");
}

absl::StatusOr<Tokens> Tokens::Parse(absl::string_view text) {
  Tokens tokens;
  size_t number = 0;
  for (const absl::string_view line :
       absl::StrSplit(absl::StripPrefix(text, kByteOrderMark), '\n')) {
    const std::string place = absl::StrCat("Line ", ++number);
    const std::vector<absl::string_view> words =
        absl::StrSplit(line.substr(0, line.find('#')), absl::ByAnyChar(" \t\r"), absl::SkipEmpty());
    if (words.empty()) continue;
    const absl::StatusOr<Role> role = CheckLine(words);
    NES_RETURN_IF_ERROR(WithContext(role.status(), place));
    if (tokens.by_digest_.emplace(DigestOf(words[1]), *role).first->second != *role)
      return InvalidInput("%s: An earlier line gives this token another role. Remove one.", place);
  }
  if (tokens.by_digest_.empty()) return InvalidInput("It has no token. Add a line `admin TOKEN`.");
  return tokens;
}

absl::StatusOr<Role> Tokens::Authenticate(absl::string_view authorization) const {
  if (!absl::StartsWithIgnoreCase(authorization, kScheme)) {
    return absl::UnauthenticatedError(
        "The coordinator needs a token. Send it as `Authorization: Bearer TOKEN`.");
  }
  const auto found =
      by_digest_.find(DigestOf(absl::StripAsciiWhitespace(authorization.substr(kScheme.size()))));
  if (found != by_digest_.end()) return found->second;
  return absl::UnauthenticatedError(
      "The coordinator does not know this token. Use one from its `tokens` file.");
}

absl::StatusOr<std::string> MakeToken() {
  std::string bytes(kRandomBytes, '\0');
  if (RAND_bytes(reinterpret_cast<unsigned char*>(bytes.data()), kRandomBytes) != 1)
    return absl::InternalError("The system gives no random bytes.");
  return absl::BytesToHexString(bytes);
}

absl::Status CheckToken(absl::string_view token) {
  const auto is_allowed = [](char character) {
    return absl::ascii_isalnum(character) || absl::StrContains("-._~+/=", character);
  };
  if (token.size() >= kShortestToken && token.size() <= kLongestToken &&
      std::ranges::all_of(token, is_allowed))
    return absl::OkStatus();
  return InvalidInput("A token has %d to %d letters, digits and - . _ ~ + / =", kShortestToken,
                      kLongestToken);
}

}  // namespace nes
