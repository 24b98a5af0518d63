#include "nes-rpc/security/credentials.h"

#include <fcntl.h>

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "spdlog/spdlog.h"

#include "nes-common/conversion/utf8.h"
#include "nes-common/file/file_root.h"
#include "nes-common/status.h"

namespace nes {
namespace {

constexpr size_t kLargestFile = size_t{1} << 20;

absl::StatusOr<Credentials> ReadAuthority(const std::string& folder) {
  Credentials credentials;
  NES_ASSIGN_OR_RETURN(credentials.authority, ReadCredentialFile(folder, kAuthorityFile));
  if (IsCertificate(credentials.authority)) return credentials;
  return InvalidInput("`%s` is no certificate in PEM.", kAuthorityFile);
}

absl::StatusOr<Credentials> ReadDaemon(const std::string& folder, const std::string& worker) {
  NES_ASSIGN_OR_RETURN(Credentials credentials, ReadAuthority(folder));
  Identity& identity = credentials.identity;
  NES_ASSIGN_OR_RETURN(identity.certificate, ReadCredentialFile(folder, kCertificateFile));
  NES_ASSIGN_OR_RETURN(identity.key, ReadCredentialFile(folder, kKeyFile));
  NES_RETURN_IF_ERROR(CheckIdentity(identity, credentials.authority));
  if (std::ranges::count(ListHosts(identity.certificate), CertifiedName(worker)) == 0)
    return InvalidInput("The certificate is for another name than %s.", CertifiedName(worker));
  return credentials;
}

absl::StatusOr<Credentials> ReadCoordinator(const std::string& folder) {
  NES_ASSIGN_OR_RETURN(Credentials credentials, ReadDaemon(folder, ""));
  NES_ASSIGN_OR_RETURN(const std::string text, ReadCredentialFile(folder, kTokensFile));
  absl::StatusOr<Tokens> tokens = Tokens::Parse(text);
  NES_RETURN_IF_ERROR(WithContext(tokens.status(), kTokensFile));
  credentials.admitted = *std::move(tokens);
  return credentials;
}

absl::StatusOr<Credentials> ReadClient(const std::string& folder) {
  NES_ASSIGN_OR_RETURN(Credentials credentials, ReadAuthority(folder));
  NES_ASSIGN_OR_RETURN(const std::string text, ReadCredentialFile(folder, kTokenFile));
  credentials.token = std::string(absl::StripAsciiWhitespace(text));
  NES_RETURN_IF_ERROR(CheckToken(credentials.token));
  return credentials;
}

// `wanted` is the folder that would have been right.
absl::StatusOr<std::optional<Credentials>> Explained(absl::StatusOr<Credentials> read,
                                                     const std::string& folder,
                                                     const std::string& wanted) {
  if (read.ok()) return *std::move(read);
  return InvalidInput("--credentials %s: %s\nGive it the folder %s that `nebuli certs` makes.",
                      folder, read.status().message(), wanted);
}

}  // namespace

absl::StatusOr<std::optional<Credentials>> Credentials::OfCoordinator(const std::string& folder) {
  if (folder.empty()) return std::nullopt;
  return Explained(ReadCoordinator(folder), folder, "`coordinator`");
}

absl::StatusOr<std::optional<Credentials>> Credentials::OfWorker(const std::string& folder,
                                                                 const std::string& name) {
  if (folder.empty()) return std::nullopt;
  return Explained(ReadDaemon(folder, name), folder, "`worker-" + name + "`");
}

absl::StatusOr<std::optional<Credentials>> Credentials::OfClient(const std::string& folder) {
  if (folder.empty()) return std::nullopt;
  return Explained(ReadClient(folder), folder, "`admin` or `reader`");
}

absl::StatusOr<std::string> ReadCredentialFile(const std::string& folder, const std::string& name) {
  const std::string path = absl::StrCat(absl::StripSuffix(folder, "/"), "/", name);
  NES_ASSIGN_OR_RETURN(const FileDescriptor file, FileRoot().Open(path, O_RDONLY));
  NES_ASSIGN_OR_RETURN(const std::string text,
                       ReadAll(file.number(), kLargestFile, "'" + path + "'"));
  if (text.size() > kLargestFile)
    return InvalidInput("'%s' is too large for what it should hold.", path);
  return std::string(absl::StripPrefix(text, kByteOrderMark));
}

absl::StatusOr<Address> Exposure::Admit(const std::string& flag, const std::string& address) const {
  absl::StatusOr<Address> parsed = Address::Parse(address);
  NES_RETURN_IF_ERROR(WithContext(parsed.status(), flag));
  if (parsed->IsLoopback() || !credentials.empty()) return parsed;
  if (!is_insecure) {
    return InvalidInput(
        "%s %s is not loopback, and whoever is on that network could read and write the workers' "
        "files. Make certificates with `nebuli certs` and give --credentials DIR, or if you trust "
        "the network, --insecure.",
        flag, address);
  }
  spdlog::warn("{} {} has no encryption or authentication.", flag, address);
  return parsed;
}

}  // namespace nes
