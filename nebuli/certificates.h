#pragma once

#include <string>
#include <vector>

#include "absl/status/status.h"

namespace nes {

struct CertificateOrder {
  std::string folder;
  std::vector<std::string> workers;
  std::vector<std::string> hosts;  // Of the coordinator, besides loopback.
};

// Writes the folders of docs/security.md. It keeps what is there and still valid, so it can be run
// again for more workers or hosts.
absl::Status MakeCertificates(const CertificateOrder& order);

}  // namespace nes
