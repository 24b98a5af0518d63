#pragma once

#include "nes-common/file/file_descriptor.h"

namespace nes::test {

// Holds a free port on 127.0.0.1, which refuses connections until Listen is called. Instead, a
// server that is told the port may listen there.
class TcpServer {
 public:
  TcpServer();

  int port() const { return port_; }

  void Listen() const;

  // Waits for a client, but not for ever.
  FileDescriptor Accept() const;

  // Closed if none has come within a moment.
  FileDescriptor AcceptBriefly() const;

  // Breaks a connection, instead of closing it in order.
  static void Reset(FileDescriptor client);

 private:
  FileDescriptor socket_;
  int port_ = 0;
};

}  // namespace nes::test
