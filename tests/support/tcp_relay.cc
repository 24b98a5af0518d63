#include "tests/support/tcp_relay.h"

#include <arpa/inet.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include <array>
#include <functional>
#include <utility>

#include "absl/strings/str_cat.h"

namespace nes::test {
namespace {

FileDescriptor Connect(int port) {
  FileDescriptor client(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  sockaddr_in address{.sin_family = AF_INET,
                      .sin_port = htons(port),
                      .sin_addr = {.s_addr = htonl(INADDR_LOOPBACK)}};
  const bool is_connected =
      connect(client.number(), reinterpret_cast<sockaddr*>(&address), sizeof(address)) == 0;
  return is_connected ? std::move(client) : FileDescriptor();
}

}  // namespace

class TcpRelay::Connection {
 public:
  Connection(FileDescriptor caller, FileDescriptor callee, std::atomic<uint64_t>& bytes)
      : caller_(std::move(caller)),
        callee_(std::move(callee)),
        forth_([this, &bytes] { Pass(caller_, callee_, &bytes); }),
        back_([this] { Pass(callee_, caller_, nullptr); }) {}

  ~Connection() { Break(); }

  void GoSilent() { is_silent_ = true; }

 private:
  void Break() const {
    shutdown(caller_.number(), SHUT_RDWR);
    shutdown(callee_.number(), SHUT_RDWR);
  }

  void Pass(const FileDescriptor& from, const FileDescriptor& to,
            std::atomic<uint64_t>* bytes) const {
    const int yes = 1;
    setsockopt(to.number(), IPPROTO_TCP, TCP_NODELAY, &yes, sizeof(yes));
    std::array<char, size_t{1} << 16> buffer{};
    ssize_t size = 0;
    while ((size = recv(from.number(), buffer.data(), buffer.size(), 0)) > 0) {
      if (is_silent_) continue;
      if (bytes != nullptr) *bytes += size;
      if (send(to.number(), buffer.data(), size, MSG_NOSIGNAL) != size) break;
    }
    if (!is_silent_) Break();
  }

  const FileDescriptor caller_;
  const FileDescriptor callee_;
  std::atomic<bool> is_silent_ = false;
  std::jthread forth_;
  std::jthread back_;
};

TcpRelay::TcpRelay() {
  server_.Listen();
  acceptor_ = std::jthread(std::bind_front(&TcpRelay::Serve, this));
}

TcpRelay::~TcpRelay() = default;

std::string TcpRelay::address() const { return absl::StrCat("127.0.0.1:", server_.port()); }

void TcpRelay::Cut() {
  const std::scoped_lock lock(mutex_);
  is_cut_ = true;
  connections_.clear();
}

void TcpRelay::GoSilent() {
  const std::scoped_lock lock(mutex_);
  for (const std::unique_ptr<Connection>& connection : connections_) connection->GoSilent();
}

void TcpRelay::Serve(const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    FileDescriptor caller = server_.AcceptBriefly();
    const std::scoped_lock lock(mutex_);
    if (caller.number() < 0 || target_ == 0 || is_cut_) continue;
    if (FileDescriptor callee = Connect(target_); callee.number() >= 0) {
      connections_.push_back(
          std::make_unique<Connection>(std::move(caller), std::move(callee), bytes_));
    }
  }
}

}  // namespace nes::test
