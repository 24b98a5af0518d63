#include "nes-connectors/network/tls_files.h"

#include <fcntl.h>

#include "nes-common/status.h"

namespace nes {

std::vector<OptionDeclaration> TlsFiles::Declare() {
  return {{.name = "ca_file",
           .summary = "For TLS: the certificates to trust, as PEM. Default: the system's."},
          {.name = "certificate_file", .summary = "For TLS: the client's own certificate."},
          {.name = "private_key_file", .summary = "Its key, which must not be encrypted."}};
}

absl::StatusOr<TlsFiles> TlsFiles::Find(const Options& options, bool uses_tls,
                                        const FileRoot& files) {
  const auto find = [&](const std::string& option) -> absl::StatusOr<std::string> {
    if (!options.Has(option)) return "";
    if (!uses_tls)
      return InvalidInput("`%s` is for TLS, which this connection does not use. Turn that on.",
                          option);
    NES_ASSIGN_OR_RETURN(const FileRoot secrets, files.secrets());
    NES_RETURN_IF_ERROR(secrets.Open(options.GetText(option), O_RDONLY).status());
    return secrets.Resolve(options.GetText(option));
  };
  TlsFiles found;
  NES_ASSIGN_OR_RETURN(found.authorities, find("ca_file"));
  NES_ASSIGN_OR_RETURN(found.certificate, find("certificate_file"));
  NES_ASSIGN_OR_RETURN(found.key, find("private_key_file"));
  if (found.certificate.empty() == found.key.empty()) return found;
  return InvalidInput("`certificate_file` and `private_key_file` go together. Give both.");
}

}  // namespace nes
