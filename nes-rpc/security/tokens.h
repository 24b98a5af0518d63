#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace nes {

// A reader sees the queries, their results, the workers and the catalogs. An admin does anything.
enum class Role : uint8_t { kReader, kAdmin };

const char* NameOf(Role role);

// PermissionDenied for a reader.
absl::Status RequireAdmin(Role role);

// Whom a coordinator lets in.
class Tokens {
 public:
  // Reads lines of `admin TOKEN` or `reader TOKEN`. No error shows a token.
  static absl::StatusOr<Tokens> Parse(absl::string_view text);

  // Takes the value of an Authorization header. Its time tells nothing about the right tokens.
  absl::StatusOr<Role> Authenticate(absl::string_view authorization) const;

 private:
  std::map<std::string, Role> by_digest_;
};

absl::StatusOr<std::string> MakeToken();
absl::Status CheckToken(absl::string_view token);

}  // namespace nes
