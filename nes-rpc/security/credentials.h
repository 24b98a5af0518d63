// What a program proves itself with. docs/security.md describes the folders.
#pragma once

#include <optional>
#include <string>

#include "absl/status/statusor.h"

#include "nes-rpc/address.h"
#include "nes-rpc/security/certificate.h"
#include "nes-rpc/security/tokens.h"

namespace nes {

inline constexpr const char* kAuthorityFile = "authority.pem";
inline constexpr const char* kCertificateFile = "certificate.pem";
inline constexpr const char* kKeyFile = "key.pem";
inline constexpr const char* kTokenFile = "token";
inline constexpr const char* kTokensFile = "tokens";

// The folder beside the others that has the authority's key.
inline constexpr const char* kAuthorityFolder = "authority";

struct Credentials {
  std::string authority;           // The certificate that it trusts.
  Identity identity;               // Of a daemon.
  std::string token;               // Of a client.
  std::optional<Tokens> admitted;  // Of the coordinator.

  // These give nothing if `folder` is empty.
  static absl::StatusOr<std::optional<Credentials>> OfCoordinator(const std::string& folder);
  static absl::StatusOr<std::optional<Credentials>> OfWorker(const std::string& folder,
                                                             const std::string& name);
  static absl::StatusOr<std::optional<Credentials>> OfClient(const std::string& folder);
};

absl::StatusOr<std::string> ReadCredentialFile(const std::string& folder, const std::string& name);

// A daemon's flags.
struct Exposure {
  std::string credentials;  // A folder, or empty.
  bool is_insecure = false;

  // Reads the address that `flag` gives, and refuses it if it would take plain text off this
  // machine without leave.
  absl::StatusOr<Address> Admit(const std::string& flag, const std::string& address) const;
};

}  // namespace nes
