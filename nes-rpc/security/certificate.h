// X.509 certificates and their keys, as PEM.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace nes {

struct Identity {
  std::string certificate;
  std::string key;
};

// The DNS name that a certificate must have to stand for this worker or, if `worker` is empty, for
// the coordinator. Peers check it in place of an address, which may change.
std::string CertifiedName(absl::string_view worker);

// Each has a new key. They are valid from 1970 on, since a board without a clock boots then.
absl::StatusOr<Identity> MakeAuthority();
// `title` is for people. `hosts` are DNS names or IP addresses.
absl::StatusOr<Identity> Issue(const Identity& authority, const std::string& title,
                               const std::vector<std::string>& hosts);

bool IsCertificate(const std::string& pem);
std::vector<std::string> ListHosts(const std::string& certificate);
// That the key belongs to the certificate, and that this is from `authority` and has not expired.
absl::Status CheckIdentity(const Identity& identity, const std::string& authority);

}  // namespace nes
