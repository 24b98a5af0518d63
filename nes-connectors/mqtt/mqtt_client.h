#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "boost/asio/io_context.hpp"
#include "boost/asio/posix/stream_descriptor.hpp"
#include "boost/asio/steady_timer.hpp"
#include "boost/asio/strand.hpp"

#include "nes-connectors/live/waiting.h"
#include "nes-connectors/mqtt/broker.h"
#include "nes-connectors/network/dialer.h"

namespace nes {

// Keeps a connection to a broker, on one strand of the I/O pool, and makes a new one when that
// breaks. Must be owned by a shared_ptr. All but its public methods run on that strand.
class MqttClient : public std::enable_shared_from_this<MqttClient> {
 public:
  MqttClient(Broker broker, IoPool& io);
  virtual ~MqttClient() = default;

  // Any thread may call these.
  void Start();
  void Stop();

 protected:
  // The library calls these three while it reads or writes. `reason` is MQTT's reason code.
  virtual void OnMessage(const mosquitto_message& /*message*/) {}
  virtual void OnSubscribed(int /*reason*/) {}
  virtual void OnPublished(int /*message_id*/, int /*reason*/) {}

  virtual void OnConnected(bool has_session) = 0;

  // What it has had under way is gone. `is_refusal` says that the broker is there, and that another
  // attempt is unlikely to help.
  virtual void OnFailure(const std::string& description, bool is_refusal) = 0;

  // While this is false nothing is read, and while `may_write` is false nothing is written.
  virtual bool wants_input() const { return true; }
  virtual bool may_write() const { return true; }
  virtual void AfterReading() {}

  // Makes the attempt fail once the library has returned.
  void Refuse(std::string reason) { refusal_ = std::move(reason); }

  // Any thread may call the result, at any time. On the strand it takes `step`, and then reads and
  // writes what it can.
  std::function<void()> Later(std::function<void()> step);

  // Writes what it may. Returns whether it is still connected.
  bool Write();

  const Broker& broker() const { return broker_; }
  bool is_connected() const { return is_accepted_; }
  mosquitto* handle() const { return handle_.get(); }

 private:
  void Dial();
  void Connect();
  void Adopt(absl::StatusOr<MosquittoHandle> connected);
  void SetCallbacks();
  void OnConnectAnswer(int reason, int flags);
  int ReadPacket(bool& is_dry);
  void Pump();
  bool Check(int code);
  void Watch(boost::asio::posix::stream_descriptor::wait_type event, bool& is_watching);
  void Tick();
  void Retry(const std::string& reason, bool is_refusal);
  void Close();

  Broker broker_;
  IoPool& io_;
  boost::asio::strand<boost::asio::io_context::executor_type> strand_;
  boost::asio::steady_timer timer_{strand_};
  boost::asio::posix::stream_descriptor socket_{strand_};  // A duplicate of the handle's.
  std::optional<Dialer> dialer_;
  MosquittoHandle handle_;
  Backoff backoff_;
  std::string refusal_;
  std::string logged_error_;
  absl::Time answer_due_;
  bool is_accepted_ = false;
  bool has_got_message_ = false;
  bool is_watching_input_ = false;
  bool is_watching_output_ = false;
  bool is_stopped_ = false;
};

}  // namespace nes
