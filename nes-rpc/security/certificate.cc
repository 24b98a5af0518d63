#include "nes-rpc/security/certificate.h"

#include <arpa/inet.h>
#include <openssl/ec.h>
#include <openssl/pem.h>

#include <array>
#include <memory>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include <openssl/x509v3.h>

#include "nes-common/status.h"

namespace nes {
namespace {

constexpr int kAuthorityDays = 30 * 365;
constexpr int kMemberDays = 10 * 365;
constexpr int kSerialBits = 127;
constexpr size_t kLongestTitle = 64;

template <auto Free>
struct Deleter {
  template <typename Object>
  void operator()(Object* object) const {
    Free(object);
  }
};

using Buffer = std::unique_ptr<BIO, Deleter<BIO_free>>;
using Certificate = std::unique_ptr<X509, Deleter<X509_free>>;
using Key = std::unique_ptr<EVP_PKEY, Deleter<EVP_PKEY_free>>;
using Extensions = std::vector<std::pair<int, std::string>>;

Buffer Over(const std::string& text) {
  return Buffer(BIO_new_mem_buf(text.data(), static_cast<int>(text.size())));
}

std::string TextOf(const Buffer& buffer) {
  char* bytes = nullptr;
  const size_t size = BIO_get_mem_data(buffer.get(), &bytes);
  return {bytes, size};
}

Certificate ReadCertificate(const std::string& pem) {
  return Certificate(PEM_read_bio_X509(Over(pem).get(), nullptr, nullptr, nullptr));
}

// Without a password, OpenSSL would ask for one on the terminal.
Key ReadKey(const std::string& pem) {
  std::string password;
  return Key(PEM_read_bio_PrivateKey(Over(pem).get(), nullptr, nullptr, password.data()));
}

bool Describe(X509* certificate, const std::string& title, int days) {
  const std::unique_ptr<BIGNUM, Deleter<BN_free>> serial(BN_new());
  const std::string name = title.substr(0, kLongestTitle);
  return X509_set_version(certificate, X509_VERSION_3) == 1 &&
         BN_rand(serial.get(), kSerialBits, BN_RAND_TOP_ONE, BN_RAND_BOTTOM_ANY) == 1 &&
         BN_to_ASN1_INTEGER(serial.get(), X509_get_serialNumber(certificate)) != nullptr &&
         ASN1_TIME_set(X509_getm_notBefore(certificate), 0) != nullptr &&
         X509_time_adj_ex(X509_getm_notAfter(certificate), days, 0, nullptr) != nullptr &&
         X509_NAME_add_entry_by_NID(
             X509_get_subject_name(certificate), NID_commonName, MBSTRING_UTF8,
             reinterpret_cast<const unsigned char*>(name.c_str()), -1, -1, 0) == 1;
}

bool Extend(X509* certificate, X509* issuer, Extensions extensions) {
  extensions.emplace_back(NID_subject_key_identifier, "hash");
  extensions.emplace_back(NID_authority_key_identifier, "keyid");
  X509V3_CTX context{};
  X509V3_set_ctx(&context, issuer, certificate, nullptr, nullptr, 0);
  for (const auto& [kind, value] : extensions) {
    const std::unique_ptr<X509_EXTENSION, Deleter<X509_EXTENSION_free>> extension(
        X509V3_EXT_conf_nid(nullptr, &context, kind, value.c_str()));
    if (extension == nullptr || X509_add_ext(certificate, extension.get(), -1) != 1) return false;
  }
  return true;
}

// Without an issuer it signs itself.
absl::StatusOr<Identity> Make(const std::string& title, int days, const Extensions& extensions,
                              X509* issuer, EVP_PKEY* issuer_key) {
  const Key key(EVP_EC_gen("P-256"));
  const Certificate certificate(X509_new());
  if (issuer == nullptr) {
    issuer = certificate.get();
    issuer_key = key.get();
  }
  const Buffer certificate_text(BIO_new(BIO_s_mem()));
  const Buffer key_text(BIO_new(BIO_s_mem()));
  const bool is_made =
      key != nullptr && Describe(certificate.get(), title, days) &&
      X509_set_pubkey(certificate.get(), key.get()) == 1 &&
      X509_set_issuer_name(certificate.get(), X509_get_subject_name(issuer)) == 1 &&
      Extend(certificate.get(), issuer, extensions) &&
      X509_sign(certificate.get(), issuer_key, EVP_sha256()) > 0 &&
      PEM_write_bio_X509(certificate_text.get(), certificate.get()) == 1 &&
      PEM_write_bio_PrivateKey(key_text.get(), key.get(), nullptr, nullptr, 0, nullptr, nullptr) ==
          1;
  if (!is_made)
    return absl::InternalError("OpenSSL cannot make the certificate for " + title + ".");
  return Identity{.certificate = TextOf(certificate_text), .key = TextOf(key_text)};
}

void AppendAlternativeName(std::string* text, const std::string& host) {
  in6_addr number{};
  const bool is_number = inet_pton(AF_INET, host.c_str(), &number) == 1 ||
                         inet_pton(AF_INET6, host.c_str(), &number) == 1;
  absl::StrAppend(text, is_number ? "IP:" : "DNS:", host);
}

// Empty for any other kind of name.
std::string HostOf(const GENERAL_NAME& name) {
  if (name.type != GEN_DNS && name.type != GEN_IPADD) return "";
  const ASN1_STRING* const value = name.type == GEN_DNS ? name.d.dNSName : name.d.iPAddress;
  std::string bytes(reinterpret_cast<const char*>(ASN1_STRING_get0_data(value)),
                    ASN1_STRING_length(value));
  if (name.type == GEN_DNS) return bytes;
  if (bytes.size() != sizeof(in_addr) && bytes.size() != sizeof(in6_addr)) return "";
  std::array<char, INET6_ADDRSTRLEN> text{};
  inet_ntop(bytes.size() == sizeof(in_addr) ? AF_INET : AF_INET6, bytes.data(), text.data(),
            text.size());
  return text.data();
}

}  // namespace

// DNS names match in any case, and workers' names do not.
std::string CertifiedName(absl::string_view worker) {
  if (worker.empty()) return "coordinator.nebulastream.internal";
  std::string name;
  for (const char character : worker) {
    if (absl::ascii_islower(character) || absl::ascii_isdigit(character) || character == '-') {
      name += character;
    } else {
      absl::StrAppend(&name, "_", absl::Hex(character, absl::kZeroPad2));
    }
  }
  return name + ".worker.nebulastream.internal";
}

absl::StatusOr<Identity> MakeAuthority() {
  return Make("NebulaStream authority", kAuthorityDays,
              {{NID_basic_constraints, "critical,CA:TRUE,pathlen:0"},
               {NID_key_usage, "critical,keyCertSign,cRLSign"}},
              nullptr, nullptr);
}

absl::StatusOr<Identity> Issue(const Identity& authority, const std::string& title,
                               const std::vector<std::string>& hosts) {
  NES_RETURN_IF_ERROR(CheckIdentity(authority, authority.certificate));
  return Make(title, kMemberDays,
              {{NID_basic_constraints, "critical,CA:FALSE"},
               {NID_key_usage, "critical,digitalSignature"},
               {NID_ext_key_usage, "serverAuth,clientAuth"},
               {NID_subject_alt_name, absl::StrJoin(hosts, ",", AppendAlternativeName)}},
              ReadCertificate(authority.certificate).get(), ReadKey(authority.key).get());
}

bool IsCertificate(const std::string& pem) { return ReadCertificate(pem) != nullptr; }

std::vector<std::string> ListHosts(const std::string& certificate) {
  const Certificate parsed = ReadCertificate(certificate);
  if (parsed == nullptr) return {};
  const std::unique_ptr<GENERAL_NAMES, Deleter<GENERAL_NAMES_free>> names(
      static_cast<GENERAL_NAMES*>(
          X509_get_ext_d2i(parsed.get(), NID_subject_alt_name, nullptr, nullptr)));
  std::vector<std::string> hosts;
  for (int index = 0; index < sk_GENERAL_NAME_num(names.get()); ++index) {
    if (std::string host = HostOf(*sk_GENERAL_NAME_value(names.get(), index)); !host.empty())
      hosts.push_back(std::move(host));
  }
  return hosts;
}

absl::Status CheckIdentity(const Identity& identity, const std::string& authority) {
  const Certificate certificate = ReadCertificate(identity.certificate);
  const Certificate issuer = ReadCertificate(authority);
  const Key key = ReadKey(identity.key);
  if (certificate == nullptr || issuer == nullptr) return InvalidInput("A certificate is not PEM.");
  if (key == nullptr) return InvalidInput("The key is not PEM, or is encrypted.");
  if (X509_check_private_key(certificate.get(), key.get()) != 1)
    return InvalidInput("The key does not belong to the certificate.");
  if (X509_verify(certificate.get(), X509_get0_pubkey(issuer.get())) != 1)
    return InvalidInput("The certificate is from another authority.");
  if (X509_cmp_current_time(X509_get0_notAfter(certificate.get())) < 0)
    return InvalidInput("The certificate has expired, or the clock is wrong.");
  return absl::OkStatus();
}

}  // namespace nes
