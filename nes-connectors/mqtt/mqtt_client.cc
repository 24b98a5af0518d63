#include "nes-connectors/mqtt/mqtt_client.h"

#include <fcntl.h>
#include <openssl/ssl.h>

#include <cerrno>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "absl/time/clock.h"
#include "boost/asio/post.hpp"

namespace nes {
namespace {

using Descriptor = boost::asio::posix::stream_descriptor;
using boost::system::error_code;

constexpr absl::Duration kAnswerTime = absl::Seconds(20);

// Then other work on the pool gets its turn.
constexpr int kMostPacketsAtOnce = 8192;

MqttClient& OwnerOf(void* owner) { return *static_cast<MqttClient*>(owner); }

bool IsAboutCredentials(int reason) {
  return reason == CONNACK_REFUSED_BAD_USERNAME_PASSWORD ||
         reason == CONNACK_REFUSED_NOT_AUTHORIZED || reason == MQTT_RC_BAD_USERNAME_OR_PASSWORD ||
         reason == MQTT_RC_NOT_AUTHORIZED;
}

}  // namespace

MqttClient::MqttClient(Broker broker, IoPool& io)
    : broker_(std::move(broker)), io_(io), strand_(boost::asio::make_strand(io.context())) {}

void MqttClient::Start() {
  Later([this] { Dial(); })();
}

void MqttClient::Stop() {
  boost::asio::post(strand_, [self = shared_from_this()] {
    const Libmosquitto& library = Libmosquitto::Get();
    self->is_stopped_ = true;
    if (self->is_accepted_ && self->may_write()) {
      library.mosquitto_disconnect(self->handle());
      library.mosquitto_loop_write(self->handle(), 1);
    }
    self->Close();
  });
}

std::function<void()> MqttClient::Later(std::function<void()> step) {
  return [weak = weak_from_this(), step = std::move(step)] {
    const std::shared_ptr<MqttClient> self = weak.lock();
    if (self == nullptr) return;
    boost::asio::post(self->strand_, [self, step] {
      if (!self->is_stopped_) step();
      self->Pump();
    });
  };
}

// The library connects only by blocking, which takes minutes if the host is silent. So it is asked
// to only once a trial connection has got through.
void MqttClient::Dial() {
  const auto on_failure = [self = shared_from_this()](const std::string& reason) {
    self->Later([client = self.get(), reason] {
      if (client->dialer_)
        client->OnFailure(
            absl::StrCat("cannot reach ", client->broker_.uri.ToString(), ": ", reason), false);
    })();
  };
  dialer_.emplace(
      io_, DialTarget{.host = broker_.uri.host, .port = broker_.uri.port},
      [self = shared_from_this(), connect = Later([this] { Connect(); })] { connect(); },
      on_failure);
}

void MqttClient::Connect() {
  dialer_.reset();
  io_.RunBlocking([self = shared_from_this(), broker = broker_] {
    self->Later([client = self.get(), connected = broker.Connect(self.get())] {
      client->Adopt(connected);
    })();
  });
}

void MqttClient::Adopt(absl::StatusOr<MosquittoHandle> connected) {
  if (!connected.ok())
    return Retry(std::string(connected.status().message()),
                 !absl::IsUnavailable(connected.status()));
  handle_ = *std::move(connected);
  error_code error;
  if (socket_.assign(fcntl(Libmosquitto::Get().mosquitto_socket(handle()), F_DUPFD_CLOEXEC, 0),
                     error))
    return Retry(error.message(), false);
  SetCallbacks();
  answer_due_ = absl::Now() + kAnswerTime;
  Tick();
}

void MqttClient::SetCallbacks() {
  const Libmosquitto& library = Libmosquitto::Get();
  using Properties = const mosquitto_property*;
  library.mosquitto_connect_v5_callback_set(
      handle(), [](mosquitto*, void* owner, int reason, int flags, Properties) {
        OwnerOf(owner).OnConnectAnswer(reason, flags);
      });
  library.mosquitto_message_callback_set(
      handle(), [](mosquitto*, void* owner, const mosquitto_message* message) {
        OwnerOf(owner).has_got_message_ = true;
        OwnerOf(owner).OnMessage(*message);
      });
  library.mosquitto_subscribe_callback_set(
      handle(), [](mosquitto*, void* owner, int, int count, const int* reasons) {
        OwnerOf(owner).OnSubscribed(count > 0 ? reasons[0] : MQTT_RC_UNSPECIFIED);
      });
  library.mosquitto_publish_v5_callback_set(
      handle(), [](mosquitto*, void* owner, int id, int reason, Properties) {
        OwnerOf(owner).OnPublished(id, reason);
      });
  // Only the log tells what is wrong with a certificate. It costs time, so it ends with the
  // handshake.
  library.mosquitto_log_callback_set(handle(),
                                     [](mosquitto*, void* owner, int level, const char* text) {
                                       if (level == MOSQ_LOG_ERR)
                                         OwnerOf(owner).logged_error_ = text;
                                     });
}

void MqttClient::OnConnectAnswer(int reason, int flags) {
  const Libmosquitto& library = Libmosquitto::Get();
  if (reason == 0) {
    is_accepted_ = true;
    backoff_.Reset();
    return OnConnected(/*has_session=*/(flags & 1) != 0);
  }
  const bool is_about_version =
      reason == CONNACK_REFUSED_PROTOCOL_VERSION || reason == MQTT_RC_UNSUPPORTED_PROTOCOL_VERSION;
  if (is_about_version && !broker_.options.Has("mqtt_version") &&
      std::exchange(broker_.speaks_version_5, false))
    return;
  const std::string text = reason < MQTT_RC_UNSPECIFIED ? library.mosquitto_connack_string(reason)
                                                        : library.mosquitto_reason_string(reason);
  logged_error_ = text;
  if (is_about_version) Refuse("It does not speak this `mqtt_version`");
  if (IsAboutCredentials(reason))
    Refuse("It does not let this client in. Check `username` and the password");
}

// Only errno tells that there was nothing to read. But queueing an answer leaves EAGAIN too, from
// a pipe of the library's own that nobody empties.
int MqttClient::ReadPacket(bool& is_dry) {
  const Libmosquitto& library = Libmosquitto::Get();
  has_got_message_ = false;
  errno = 0;
  const int code = library.mosquitto_loop_read(handle(), 1);
  is_dry = code == MOSQ_ERR_SUCCESS && errno == EAGAIN && !has_got_message_;
  const auto* const tls = static_cast<const SSL*>(library.mosquitto_ssl_get(handle()));
  if (is_dry && tls != nullptr) is_dry = SSL_pending(tls) == 0;
  return code;
}

void MqttClient::Pump() {
  if (handle_ == nullptr) return;
  const Libmosquitto& library = Libmosquitto::Get();
  const bool was_accepted = is_accepted_;
  int code = MOSQ_ERR_SUCCESS;
  bool is_dry = false;
  for (int packet = 0;
       packet < kMostPacketsAtOnce && !is_dry && code == MOSQ_ERR_SUCCESS && wants_input();
       ++packet) {
    code = ReadPacket(is_dry);
  }
  const int error_number = errno;
  AfterReading();
  errno = error_number;
  if (!Check(code)) return;
  if (is_accepted_ && !was_accepted) library.mosquitto_log_callback_set(handle(), nullptr);

  if (!Write() || !wants_input()) return;
  // TLS may have read ahead, so an empty socket proves nothing.
  if (!is_dry) return Later([] {})();
  Watch(Descriptor::wait_read, is_watching_input_);
}

bool MqttClient::Write() {
  const Libmosquitto& library = Libmosquitto::Get();
  if (handle_ == nullptr) return false;
  if (!may_write() || !library.mosquitto_want_write(handle())) return true;
  if (!Check(library.mosquitto_loop_write(handle(), 1))) return false;
  if (library.mosquitto_want_write(handle())) Watch(Descriptor::wait_write, is_watching_output_);
  return true;
}

bool MqttClient::Check(int code) {
  if (code == MOSQ_ERR_SUCCESS && refusal_.empty()) return true;
  const bool is_untrusted = absl::StrContains(logged_error_, "verif");
  if (!refusal_.empty()) {
    Retry(std::exchange(refusal_, {}), true);
  } else if (is_untrusted) {
    Retry("Its certificate cannot be verified. Check `ca_file`, and that it names this host", true);
  } else {
    Retry(is_accepted_ || logged_error_.empty() ? DescribeMosquittoError(code) : logged_error_,
          false);
  }
  return false;
}

void MqttClient::Watch(Descriptor::wait_type event, bool& is_watching) {
  if (std::exchange(is_watching, true)) return;
  socket_.async_wait(event, [self = shared_from_this(), &is_watching](error_code /*error*/) {
    is_watching = false;
    self->Pump();
  });
}

// A client that is not reading would miss the answer to its ping, and take that for a failure.
void MqttClient::Tick() {
  timer_.expires_after(std::chrono::seconds(1));
  timer_.async_wait([self = shared_from_this()](error_code cancelled) {
    if (cancelled || self->handle_ == nullptr) return;
    if (!self->is_accepted_ && absl::Now() > self->answer_due_)
      return self->Retry("It does not answer", false);
    if (self->wants_input() &&
        !self->Check(Libmosquitto::Get().mosquitto_loop_misc(self->handle())))
      return;
    self->Tick();
    self->Pump();
  });
}

void MqttClient::Retry(const std::string& reason, bool is_refusal) {
  const std::string description =
      absl::StrCat("cannot use ", broker_.uri.ToString(), ": ", absl::StripSuffix(reason, "."));
  Close();
  OnFailure(description, is_refusal);
  timer_.expires_after(absl::ToChronoNanoseconds(backoff_.Next()));
  timer_.async_wait([self = shared_from_this()](error_code cancelled) {
    if (!cancelled && !self->is_stopped_) self->Dial();
  });
}

void MqttClient::Close() {
  error_code ignored;
  std::ignore = socket_.close(ignored);
  timer_.cancel();
  dialer_.reset();
  handle_.reset();
  logged_error_.clear();
  is_accepted_ = false;
}

}  // namespace nes
