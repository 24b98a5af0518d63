#include "nes-connectors/kafka/kafka_client.h"

#include <array>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"

#include "nes-common/status.h"
#include "nes-connectors/network/secret.h"
#include "nes-connectors/network/tls_files.h"

namespace nes {
namespace {

using ErrorText = std::array<char, 512>;

KafkaClient& OwnerOf(void* owner) { return *static_cast<KafkaClient*>(owner); }

absl::Status CheckTopic(absl::string_view topic) {
  constexpr size_t kLongest = 249;
  const auto is_allowed = [](char character) {
    return absl::ascii_isalnum(character) || absl::StrContains("._-", character);
  };
  if (topic.size() <= kLongest && std::ranges::all_of(topic, is_allowed)) return absl::OkStatus();
  return InvalidInput("A Kafka topic has up to %d letters, digits, dots, dashes and underscores.",
                      kLongest);
}

}  // namespace

std::vector<OptionDeclaration> KafkaClient::Declare() {
  return JoinOptions(
      {{{.name = "servers",
         .required = true,
         .aliases = {"bootstrap_servers"},
         .summary = "Some of the brokers, as `host:port` with commas."},
        {.name = "topic", .required = true, .summary = "The topic.", .check = CheckTopic},
        {.name = "key_column", .summary = "The column that is each message's key."},
        {.name = "tls",
         .kind = OptionKind::kBoolean,
         .default_value = "false",
         .summary = "Whether to use TLS."},
        {.name = "username", .summary = "Whom to log in as, by SASL."},
        {.name = "sasl_mechanism",
         .kind = OptionKind::kChoice,
         .choices = {"plain", "scram-sha-256", "scram-sha-512"},
         .default_value = "plain",
         .summary = "How to log in."}},
       SecretOptions("password"),
       TlsFiles::Declare()});
}

absl::StatusOr<KafkaClient::Settings> KafkaClient::Configure(const Options& options,
                                                             const FileRoot& files) {
  NES_RETURN_IF_ERROR(Librdkafka::Get().status());
  const bool uses_tls = options.GetBoolean("tls");
  NES_ASSIGN_OR_RETURN(const TlsFiles tls, TlsFiles::Find(options, uses_tls, files));
  NES_ASSIGN_OR_RETURN(const std::optional<std::string> password,
                       ReadSecret(options, "password", files));
  if (options.Has("username") != password.has_value())
    return InvalidInput("`username` and a password go together. Give both.");

  Settings settings = {
      {"bootstrap.servers", options.GetText("servers")},
      {"client.id", "nebulastream"},
      {"security.protocol", absl::StrCat(password ? "sasl_" : "", uses_tls ? "ssl" : "plaintext")},
      {"socket.keepalive.enable", "true"},
      {"reconnect.backoff.max.ms", "2000"},
      {"statistics.interval.ms", "1000"},
      {"log_level", "0"},
      {"ssl.ca.location", tls.authorities},
      {"ssl.certificate.location", tls.certificate},
      {"ssl.key.location", tls.key}};
  std::erase_if(settings, [](const auto& setting) { return setting.second.empty(); });
  if (!password) return settings;
  settings["sasl.mechanism"] = absl::AsciiStrToUpper(options.GetText("sasl_mechanism"));
  settings["sasl.username"] = options.GetText("username");
  settings["sasl.password"] = *password;
  return settings;
}

KafkaClient::KafkaClient(std::string servers)
    : servers_(std::move(servers)),
      connection_{.is_up = false, .description = "connecting to " + servers_} {}

absl::StatusOr<std::shared_ptr<KafkaClient>> KafkaClient::Open(rd_kafka_type_t type,
                                                               const Settings& settings,
                                                               const std::string& topic) {
  const Librdkafka& library = Librdkafka::Get();
  std::shared_ptr<KafkaClient> client(new KafkaClient(settings.at("bootstrap.servers")));
  rd_kafka_conf_t* const configuration = library.rd_kafka_conf_new();
  client->SetCallbacks(configuration);
  ErrorText error{};
  const auto is_accepted = [&](const auto& setting) {
    return library.rd_kafka_conf_set(configuration, setting.first.c_str(), setting.second.c_str(),
                                     error.data(), error.size()) == RD_KAFKA_CONF_OK;
  };
  if (std::ranges::all_of(settings, is_accepted))
    client->handle_ = library.rd_kafka_new(type, configuration, error.data(), error.size());
  if (client->handle_ == nullptr) {
    library.rd_kafka_conf_destroy(configuration);
    return InvalidInput("Cannot set up the Kafka client: %s. Check its options.", error.data());
  }
  client->topic_ = library.rd_kafka_topic_new(client->handle_, topic.c_str(), nullptr);
  if (client->topic_ == nullptr)
    return InvalidInput("Kafka takes no topic '%s'. Check its name.", topic);
  return client;
}

KafkaClient::~KafkaClient() {
  const Librdkafka& library = Librdkafka::Get();
  if (topic_ != nullptr) library.rd_kafka_topic_destroy(topic_);
  if (handle_ != nullptr) library.rd_kafka_destroy(handle_);
}

void KafkaClient::SetCallbacks(rd_kafka_conf_t* configuration) {
  const Librdkafka& library = Librdkafka::Get();
  library.rd_kafka_conf_set_opaque(configuration, this);
  library.rd_kafka_conf_set_error_cb(configuration,
                                     [](rd_kafka_t*, int code, const char* reason, void* owner) {
                                       OwnerOf(owner).OnError(code, reason);
                                     });
  // Nothing but the statistics tells that a broker is back.
  library.rd_kafka_conf_set_stats_cb(
      configuration, [](rd_kafka_t*, char* json, size_t size, void* owner) {
        KafkaClient& client = OwnerOf(owner);
        const std::scoped_lock lock(client.mutex_);
        if (absl::StrContains({json, size}, R"("state":"UP")"))
          client.connection_ = {.description = "connected to " + client.servers_};
        return 0;
      });
  library.rd_kafka_conf_set_dr_msg_cb(
      configuration, [](rd_kafka_t*, const rd_kafka_message_t* message, void* owner) {
        if (message->err == RD_KAFKA_RESP_ERR_NO_ERROR) return;
        KafkaClient& client = OwnerOf(owner);
        const std::scoped_lock lock(client.mutex_);
        client.status_.Update(InvalidInput("Kafka does not take a message: %s. Check the topic.",
                                           Librdkafka::Get().rd_kafka_err2str(message->err)));
      });
}

void KafkaClient::OnError(int code, const char* reason) {
  const std::scoped_lock lock(mutex_);
  if (code == RD_KAFKA_RESP_ERR__FATAL)
    status_.Update(absl::AbortedError(absl::StrCat("Kafka has failed: ", reason)));
  // That one follows each other error, and says less.
  if (code != RD_KAFKA_RESP_ERR__ALL_BROKERS_DOWN || !connection_.has_failed) {
    const absl::string_view text = reason;
    connection_ = Connection::Failing(
        absl::StrCat("cannot reach Kafka: ", text.substr(0, text.find(" (after "))));
  }
}

void KafkaClient::Poll(int milliseconds) const {
  Librdkafka::Get().rd_kafka_poll(handle_, milliseconds);
}

absl::StatusOr<int> KafkaClient::CountPartitions(int milliseconds) const {
  const Librdkafka& library = Librdkafka::Get();
  const rd_kafka_metadata_t* metadata = nullptr;
  const rd_kafka_resp_err_t error =
      library.rd_kafka_metadata(handle_, /*all_topics=*/0, topic_, &metadata, milliseconds);
  if (error != RD_KAFKA_RESP_ERR_NO_ERROR)
    return absl::UnavailableError(library.rd_kafka_err2str(error));
  const std::unique_ptr<const rd_kafka_metadata_t, void (*)(const rd_kafka_metadata_t*)> owned(
      metadata, library.rd_kafka_metadata_destroy);
  if (metadata->topic_cnt == 0) return absl::UnavailableError("The brokers have not named it.");
  const rd_kafka_metadata_topic_t& topic = metadata->topics[0];
  if (topic.partition_cnt > 0) return topic.partition_cnt;
  return absl::NotFoundError(library.rd_kafka_err2str(topic.err));
}

Connection KafkaClient::connection() const {
  const std::scoped_lock lock(mutex_);
  return connection_;
}

absl::Status KafkaClient::status() const {
  const std::scoped_lock lock(mutex_);
  return status_;
}

}  // namespace nes
