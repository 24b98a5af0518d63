#include "nes-connectors/mqtt/broker.h"

#include <array>
#include <cerrno>
#include <system_error>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "absl/time/clock.h"

#include "nes-common/status.h"
#include "nes-connectors/network/secret.h"

namespace nes {
namespace {

constexpr auto kSchemes = std::to_array<Scheme>(
    {{"mqtt", 1883}, {"mqtts", 8883, true}, {"tcp", 1883}, {"ssl", 8883, true}});

constexpr int kKeepAliveSeconds = 60;

// How many messages a broker may send before we acknowledge one. They share a sync.
constexpr uint16_t kReceiveMaximum = 4096;

absl::Status CheckUri(absl::string_view text) {
  NES_ASSIGN_OR_RETURN(const ServerUri uri, ServerUri::Parse(text, kSchemes));
  if (uri.path.empty() || uri.path == "/") return absl::OkStatus();
  return InvalidInput("A broker's address ends with its port. Give the rest as `topic`.");
}

absl::Status ToStatus(int code) {
  return code == MOSQ_ERR_SUCCESS ? absl::OkStatus()
                                  : absl::UnavailableError(DescribeMosquittoError(code));
}

const char* OrNull(const std::string& text) { return text.empty() ? nullptr : text.c_str(); }

absl::Status Secure(const Broker& broker, mosquitto* handle) {
  const Libmosquitto& library = Libmosquitto::Get();
  NES_ASSIGN_OR_RETURN(const std::optional<std::string> password,
                       ReadSecret(broker.options, "password", broker.files));
  if (broker.options.Has("username")) {
    NES_RETURN_IF_ERROR(ToStatus(
        library.mosquitto_username_pw_set(handle, broker.options.GetText("username").c_str(),
                                          password ? password->c_str() : nullptr)));
  }
  if (!broker.uri.scheme.uses_tls) return absl::OkStatus();
  const TlsFiles& tls = broker.tls;
  // Without a callback, OpenSSL would ask the terminal for a key's password.
  const auto no_password = [](char* /*buffer*/, int /*size*/, int /*writes*/, void* /*data*/) {
    return 0;
  };
  if (tls.authorities.empty()) library.mosquitto_int_option(handle, MOSQ_OPT_TLS_USE_OS_CERTS, 1);
  return ToStatus(library.mosquitto_tls_set(handle, OrNull(tls.authorities),
                                            tls.authorities.empty() ? "/etc/ssl/certs" : nullptr,
                                            OrNull(tls.certificate), OrNull(tls.key), no_password));
}

}  // namespace

std::string DescribeMosquittoError(int code) {
  if (code == MOSQ_ERR_ERRNO) return std::generic_category().message(errno);
  return std::string(absl::StripSuffix(Libmosquitto::Get().mosquitto_strerror(code), "."));
}

std::vector<OptionDeclaration> Broker::Declare() {
  return JoinOptions(
      {{{.name = "server_uri",
         .required = true,
         .summary = "The broker: `mqtt://host:port`, or `mqtts://` for TLS.",
         .check = CheckUri},
        {.name = "qos",
         .kind = OptionKind::kInteger,
         .most = 2,
         .default_value = "1",
         .summary = "MQTT's quality of service."},
        {.name = "mqtt_version",
         .kind = OptionKind::kChoice,
         .choices = {"5", "3.1.1"},
         .summary = "Default: 5, unless the broker turns that down."},
        {.name = "client_id", .summary = "No other client may have it. Default: a unique one."},
        {.name = "username", .summary = "Whom to log in as."}},
       SecretOptions("password"),
       TlsFiles::Declare()});
}

absl::StatusOr<Broker> Broker::Find(const Options& options, uint64_t unique_number,
                                    const FileRoot& files) {
  NES_RETURN_IF_ERROR(Libmosquitto::Get().status());
  NES_ASSIGN_OR_RETURN(const std::optional<std::string> password,
                       ReadSecret(options, "password", files));
  if (password && !options.Has("username"))
    return InvalidInput("A password goes with a `username`. Give one.");
  Broker broker{.options = options, .files = files};
  NES_ASSIGN_OR_RETURN(broker.uri, ServerUri::Parse(options.GetText("server_uri"), kSchemes));
  NES_ASSIGN_OR_RETURN(broker.tls, TlsFiles::Find(options, broker.uri.scheme.uses_tls, files));
  // Every broker must take an id of up to 23 letters and digits.
  broker.client_id = options.Has("client_id")
                         ? options.GetText("client_id")
                         : absl::StrCat("nes", absl::Hex(unique_number, absl::kZeroPad16));
  broker.speaks_version_5 = !options.Has("mqtt_version") || options.GetText("mqtt_version") == "5";
  return broker;
}

absl::StatusOr<MosquittoHandle> Broker::Connect(void* owner) const {
  const Libmosquitto& library = Libmosquitto::Get();
  MosquittoHandle handle(library.mosquitto_new(client_id.c_str(), session_seconds == 0, owner),
                         library.mosquitto_destroy);
  if (handle == nullptr) return InvalidInput("Its `client_id` is not valid in MQTT");
  library.mosquitto_threaded_set(handle.get(), true);
  library.mosquitto_int_option(handle.get(), MOSQ_OPT_TCP_NODELAY, 1);
  library.mosquitto_int_option(handle.get(), MOSQ_OPT_PROTOCOL_VERSION,
                               speaks_version_5 ? MQTT_PROTOCOL_V5 : MQTT_PROTOCOL_V311);
  NES_RETURN_IF_ERROR(Secure(*this, handle.get()));

  mosquitto_property* properties = nullptr;
  const absl::Cleanup free_properties = [&] {
    library.mosquitto_property_free_all(&properties);
  };
  if (speaks_version_5) {
    library.mosquitto_property_add_int32(&properties, MQTT_PROP_SESSION_EXPIRY_INTERVAL,
                                         session_seconds);
    library.mosquitto_property_add_int16(&properties, MQTT_PROP_RECEIVE_MAXIMUM, kReceiveMaximum);
  }
  NES_RETURN_IF_ERROR(ToStatus(library.mosquitto_connect_bind_v5(
      handle.get(), uri.host.c_str(), uri.port, kKeepAliveSeconds, nullptr, properties)));
  return handle;
}

void Broker::EndSession() const {
  const Libmosquitto& library = Libmosquitto::Get();
  Broker afresh = *this;
  afresh.session_seconds = 0;
  const absl::StatusOr<MosquittoHandle> handle = afresh.Connect(nullptr);
  if (!handle.ok()) return;
  library.mosquitto_connect_v5_callback_set(
      handle->get(), [](mosquitto* connected, void* /*owner*/, int /*reason*/, int /*flags*/,
                        const mosquitto_property* /*properties*/) {
        Libmosquitto::Get().mosquitto_disconnect(connected);
      });
  constexpr int kRoundMilliseconds = 100;
  const absl::Time deadline = absl::Now() + absl::Seconds(2);
  while (absl::Now() < deadline &&
         library.mosquitto_loop(handle->get(), kRoundMilliseconds, 1) == MOSQ_ERR_SUCCESS) {
  }
}

}  // namespace nes
