#include "tests/support/tcp_server.h"

#include <arpa/inet.h>
#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>

#include "gtest/gtest.h"

#include "nes-common/status.h"
#include "tests/support/process.h"

namespace nes::test {

TcpServer::TcpServer() : socket_(socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0)) {
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {.s_addr = htonl(INADDR_LOOPBACK)}};
  auto* const generic = reinterpret_cast<sockaddr*>(&address);
  socklen_t size = sizeof(address);
  const int yes = 1;
  NES_CHECK(setsockopt(socket_.number(), SOL_SOCKET, SO_REUSEADDR, &yes, sizeof(yes)) == 0);
  NES_CHECK(bind(socket_.number(), generic, size) == 0);
  NES_CHECK(getsockname(socket_.number(), generic, &size) == 0);
  port_ = ntohs(address.sin_port);
}

void TcpServer::Listen() const { NES_CHECK(listen(socket_.number(), SOMAXCONN) == 0); }

FileDescriptor TcpServer::Accept() const {
  FileDescriptor client;
  EXPECT_TRUE(Eventually([&] {
    client = AcceptBriefly();
    return client.number() >= 0;
  }));
  return client;
}

FileDescriptor TcpServer::AcceptBriefly() const {
  constexpr int kMilliseconds = 20;
  pollfd waiting{.fd = socket_.number(), .events = POLLIN};
  poll(&waiting, 1, kMilliseconds);
  return FileDescriptor(accept4(socket_.number(), nullptr, nullptr, SOCK_CLOEXEC));
}

void TcpServer::Reset(FileDescriptor client) {
  const linger at_once{.l_onoff = 1, .l_linger = 0};
  NES_CHECK(setsockopt(client.number(), SOL_SOCKET, SO_LINGER, &at_once, sizeof(at_once)) == 0);
}

}  // namespace nes::test
