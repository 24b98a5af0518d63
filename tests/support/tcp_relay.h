#pragma once

#include <atomic>
#include <cstdint>
#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <thread>

#include "tests/support/tcp_server.h"

namespace nes::test {

// A link on loopback: it passes on the connections to its own port, and counts their bytes.
class TcpRelay {
 public:
  TcpRelay();
  ~TcpRelay();

  std::string address() const;

  // Until this is called, it turns connections away.
  void LeadTo(int port) { target_ = port; }

  // Breaks the connections, and turns new ones away until it is mended.
  void Cut();
  void Mend() { is_cut_ = false; }

  // The connections that it has stay open, and nothing gets through them any more.
  void GoSilent();

  // From those who dial.
  uint64_t bytes() const { return bytes_; }

 private:
  class Connection;

  void Serve(const std::stop_token& stop);

  TcpServer server_;
  std::atomic<int> target_ = 0;
  std::atomic<uint64_t> bytes_ = 0;
  std::atomic<bool> is_cut_ = false;
  std::mutex mutex_;
  std::list<std::unique_ptr<Connection>> connections_;
  std::jthread acceptor_;
};

}  // namespace nes::test
