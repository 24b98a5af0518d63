#include "nebuli/certificates.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"

#include "nebuli/feedback/messages.h"
#include "nes-common/file/file_descriptor.h"
#include "nes-common/name.h"
#include "nes-common/status.h"
#include "nes-common/suggestion.h"
#include "nes-rpc/security/credentials.h"

namespace nes {
namespace {

using Path = std::filesystem::path;

bool Exists(const Path& path) {
  std::error_code ignored;
  return std::filesystem::exists(path, ignored);
}

// Only for its owner, and never half written.
absl::Status WritePrivately(const Path& folder, const char* name, const std::string& text) {
  std::error_code error;
  if (std::filesystem::create_directories(folder, error)) chmod(folder.c_str(), S_IRWXU);
  if (error) return SystemError(error.value(), absl::StrCat("Cannot make '", folder.string(), "'"));
  const std::string path = folder / name;
  std::string temporary = path + ".XXXXXX";
  const FileDescriptor file(mkostemp(temporary.data(), O_CLOEXEC));
  const std::string action = absl::StrCat("Cannot write '", path, "'");
  if (file.number() < 0) return SystemError(errno, action);
  absl::Status status = WriteAll(file.number(), text, "'" + path + "'");
  if (status.ok() && (fsync(file.number()) != 0 || rename(temporary.c_str(), path.c_str()) != 0))
    status = SystemError(errno, action);
  if (!status.ok()) std::filesystem::remove(temporary, error);
  return status;
}

absl::StatusOr<Identity> ReadIdentity(const Path& folder) {
  Identity identity;
  NES_ASSIGN_OR_RETURN(identity.certificate, ReadCredentialFile(folder, kCertificateFile));
  NES_ASSIGN_OR_RETURN(identity.key, ReadCredentialFile(folder, kKeyFile));
  return identity;
}

absl::Status WriteIdentity(const Path& folder, const Identity& identity) {
  NES_RETURN_IF_ERROR(WritePrivately(folder, kKeyFile, identity.key));
  return WritePrivately(folder, kCertificateFile, identity.certificate);
}

// As a certificate lists it.
absl::StatusOr<std::string> SpellHost(const std::string& given) {
  std::string host = absl::AsciiStrToLower(absl::StripSuffix(absl::StripPrefix(given, "["), "]"));
  if (in6_addr number{}; inet_pton(AF_INET6, host.c_str(), &number) == 1) return host;
  const auto is_allowed = [](char character) {
    return absl::ascii_isalnum(character) || character == '.' || character == '-';
  };
  if (!host.empty() && std::ranges::all_of(host, is_allowed)) return host;
  return InvalidInput("--host %s: Give a name or an IP address, without a scheme or a port.",
                      Excerpt(given));
}

absl::StatusOr<Identity> ProvideAuthority(const Path& root) {
  const Path folder = root / kAuthorityFolder;
  if (Exists(folder / kCertificateFile)) {
    NES_ASSIGN_OR_RETURN(Identity authority, ReadIdentity(folder));
    NES_RETURN_IF_ERROR(
        WithContext(CheckIdentity(authority, authority.certificate), folder.string()));
    return authority;
  }
  // A second authority would not know the certificates of the first.
  if (std::error_code error;
      Exists(root) && !Exists(folder) && !std::filesystem::is_empty(root, error)) {
    return InvalidInput(
        "'%s' is not empty, and has no folder `%s`. Name a new folder, or to add to these "
        "certificates, put that one back.",
        root.string(), kAuthorityFolder);
  }
  NES_ASSIGN_OR_RETURN(Identity authority, MakeAuthority());
  NES_RETURN_IF_ERROR(WriteIdentity(folder, authority));
  return authority;
}

absl::Status ProvideDaemon(const Path& folder, const Identity& authority,
                           std::vector<std::string> hosts) {
  if (const absl::StatusOr<Identity> old = ReadIdentity(folder); old.ok()) {
    const std::vector<std::string> had = ListHosts(old->certificate);
    std::erase_if(hosts,
                  [&](const std::string& host) { return std::ranges::count(had, host) > 0; });
    if (hosts.empty() && CheckIdentity(*old, authority.certificate).ok()) return absl::OkStatus();
    hosts.insert(hosts.begin(), had.begin(), had.end());
  }
  NES_ASSIGN_OR_RETURN(const Identity identity, Issue(authority, folder.filename(), hosts));
  NES_RETURN_IF_ERROR(WritePrivately(folder, kAuthorityFile, authority.certificate));
  NES_RETURN_IF_ERROR(WriteIdentity(folder, identity));
  Tell(absl::StrCat("Made ", folder.string(), "."));
  return absl::OkStatus();
}

// Once the coordinator has its list, that is the user's to edit: a token taken out stays out.
absl::Status ProvideTokens(const Path& root, const Identity& authority) {
  if (Exists(root / "coordinator" / kTokensFile)) return absl::OkStatus();
  std::string lines;
  for (const Role role : {Role::kAdmin, Role::kReader}) {
    const Path folder = root / NameOf(role);
    NES_ASSIGN_OR_RETURN(const std::string token, MakeToken());
    NES_RETURN_IF_ERROR(WritePrivately(folder, kAuthorityFile, authority.certificate));
    NES_RETURN_IF_ERROR(WritePrivately(folder, kTokenFile, token + "\n"));
    absl::StrAppend(&lines, NameOf(role), " ", token, "\n");
    Tell(absl::StrCat("Made ", folder.string(), "."));
  }
  return WritePrivately(root / "coordinator", kTokensFile, lines);
}

}  // namespace

absl::Status MakeCertificates(const CertificateOrder& order) {
  if (order.folder.empty()) return InvalidInput("Name a folder for the certificates.");
  for (const std::string& worker : order.workers)
    NES_RETURN_IF_ERROR(CheckPlainName(worker, "worker"));
  std::vector<std::string> hosts = {CertifiedName(""), "localhost", "127.0.0.1", "::1"};
  for (const std::string& host : order.hosts) {
    NES_ASSIGN_OR_RETURN(hosts.emplace_back(), SpellHost(host));
  }
  const Path root = order.folder;
  NES_ASSIGN_OR_RETURN(const Identity authority, ProvideAuthority(root));
  NES_RETURN_IF_ERROR(ProvideDaemon(root / "coordinator", authority, hosts));
  for (const std::string& worker : order.workers)
    NES_RETURN_IF_ERROR(
        ProvideDaemon(root / ("worker-" + worker), authority, {CertifiedName(worker)}));
  NES_RETURN_IF_ERROR(ProvideTokens(root, authority));
  Tell(
      absl::StrFormat("Copy each folder to its machine, and name it with --credentials. Keep %s to "
                      "yourself: it makes further ones.",
                      (root / kAuthorityFolder).string()));
  return absl::OkStatus();
}

}  // namespace nes
