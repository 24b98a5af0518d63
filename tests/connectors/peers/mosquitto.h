#pragma once

#include <memory>
#include <string>

#include "tests/support/process.h"
#include "tests/support/tcp_server.h"

namespace nes::test {

// A broker on a free port, which it keeps from one start to the next.
class Mosquitto {
 public:
  // `settings` are further lines of its configuration.
  void Start(const std::string& settings = "allow_anonymous true");
  // It forgets everything.
  void Kill() { broker_.reset(); }
  void Signal(int number) const { broker_->Signal(number); }

  const Folder& folder() const { return folder_; }
  std::string log() const { return broker_->errors(); }
  std::string port() const { return std::to_string(port_.port()); }
  // The option of a connector that leads here.
  std::string option() const { return "server_uri = 'mqtt://127.0.0.1:" + port() + "'"; }

  // A message for each line, at QoS 1. Returns once the broker has them.
  void Publish(const std::string& topic, const std::string& lines,
               const Arguments& flags = {}) const;

  // Its output has "topic payload" for each message from now on.
  std::unique_ptr<Process> Subscribe(const std::string& topic) const;

 private:
  Folder folder_;
  TcpServer port_;
  std::unique_ptr<Process> broker_;
};

}  // namespace nes::test
