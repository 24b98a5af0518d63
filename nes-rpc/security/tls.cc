#include "nes-rpc/security/tls.h"

#include "absl/strings/match.h"
#include "grpcpp/security/auth_metadata_processor.h"
#include "grpcpp/security/credentials.h"
#include "grpcpp/security/server_credentials.h"

#include "nes-rpc/network.h"

namespace nes {
namespace {

class Doorkeeper final : public grpc::AuthMetadataProcessor {
 public:
  explicit Doorkeeper(Tokens tokens) : tokens_(std::move(tokens)) {}

  bool IsBlocking() const override { return false; }

  grpc::Status Process(const InputMetadata& metadata, grpc::AuthContext* peer,
                       OutputMetadata* /*consumed*/, OutputMetadata* /*response*/) override {
    const auto value_of = [&](const char* name) {
      const auto found = metadata.find(name);
      return found == metadata.end()
                 ? absl::string_view()
                 : absl::string_view(found->second.data(), found->second.size());
    };
    if (peer->IsPeerAuthenticated() ||
        absl::StartsWith(value_of(":path"), "/grpc.health.v1.Health/"))
      return grpc::Status::OK;
    return ToGrpc(tokens_.Authenticate(value_of("authorization")).status());
  }

 private:
  const Tokens tokens_;
};

}  // namespace

std::shared_ptr<grpc::ServerCredentials> ForServer(const std::optional<Credentials>& credentials) {
  if (!credentials) return grpc::InsecureServerCredentials();
  grpc::SslServerCredentialsOptions options(
      credentials->admitted ? GRPC_SSL_REQUEST_CLIENT_CERTIFICATE_AND_VERIFY
                            : GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY);
  options.pem_root_certs = credentials->authority;
  options.pem_key_cert_pairs = {{credentials->identity.key, credentials->identity.certificate}};
  std::shared_ptr<grpc::ServerCredentials> server = grpc::SslServerCredentials(options);
  if (credentials->admitted)
    server->SetAuthMetadataProcessor(std::make_shared<Doorkeeper>(*credentials->admitted));
  return server;
}

std::shared_ptr<grpc::ChannelCredentials> ForChannels(
    const std::optional<Credentials>& credentials) {
  if (!credentials) return grpc::InsecureChannelCredentials();
  std::shared_ptr<grpc::ChannelCredentials> tls =
      grpc::SslCredentials({.pem_root_certs = credentials->authority,
                            .pem_private_key = credentials->identity.key,
                            .pem_cert_chain = credentials->identity.certificate});
  if (credentials->token.empty()) return tls;
  return grpc::CompositeChannelCredentials(tls, grpc::AccessTokenCredentials(credentials->token));
}

}  // namespace nes
