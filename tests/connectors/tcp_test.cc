#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include "absl/strings/substitute.h"

#include "tests/connectors/one_worker.h"
#include "tests/support/send.h"
#include "tests/support/tcp_server.h"

namespace nes::test {
namespace {

class TcpTest : public OneWorker {
 protected:
  FileDescriptor Connect() const {
    FileDescriptor client(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
    const sockaddr_in address{.sin_family = AF_INET,
                              .sin_port = htons(server.port()),
                              .sin_addr = {.s_addr = htonl(INADDR_LOOPBACK)}};
    EXPECT_EQ(
        connect(client.number(), reinterpret_cast<const sockaddr*>(&address), sizeof(address)), 0);
    return client;
  }

  static std::string Receive(const FileDescriptor& from, size_t size) {
    std::string bytes(size, '\0');
    bytes.resize(std::max<ssize_t>(0, recv(from.number(), bytes.data(), size, MSG_WAITALL)));
    return bytes;
  }

  TcpServer server;
};

TEST_F(TcpTest, AListenerKeepsTheLinesOfItsClientsApart) {
  Start("q", absl::Substitute("SELECT * FROM TCPListener(listen_port = $0, SCHEMA(n INT64))",
                              server.port()));
  const FileDescriptor first = Connect();
  FileDescriptor second = Connect();
  cluster.AwaitStatus("q", "2 clients");
  Send(first, "1\n2");
  AwaitRows("q", "1\n");
  Send(second, "3\r\n4");
  second = FileDescriptor();
  AwaitRows("q", "1\n3\n4\n");
  Send(first, "2\n");
  AwaitRows("q", "1\n3\n4\n22\n");
  Send(first, std::string((size_t{16} << 20) + 1, '9'));
  cluster.AwaitCount("q", "bad_rows", 1);
}

TEST_F(TcpTest, ASourceThatReconnectsDropsOnlyALineThatWasBrokenOff) {
  Start("q", absl::Substitute("SELECT * FROM TCP(socket_host = '127.0.0.1', socket_port = $0, "
                              "reconnect = TRUE, SCHEMA(n INT64))",
                              server.port()));
  server.Listen();
  Send(server.Accept(), "n\n1\n2");
  FileDescriptor client = server.Accept();
  Send(client, "n\n3\n99");
  AwaitRows("q", Numbers(1, 3));
  TcpServer::Reset(std::move(client));
  Send(server.Accept(), "4\n");
  AwaitRows("q", Numbers(1, 4));
}

TEST_F(TcpTest, ASinkWaitsForItsServerAndConnectsAgain) {
  const FileDescriptor pipe = cluster.folder().MakePipe("pipe");
  cluster.Submit(absl::Substitute(
      "SELECT n FROM File(file_path = 'pipe', SCHEMA(n INT64)) "
      "INTO TCP(socket_host = '127.0.0.1', socket_port = $0, header = TRUE) SET(name = 'q')",
      server.port()));
  Send(pipe, "1\n");
  cluster.AwaitStatus("q", "cannot reach");
  server.Listen();
  FileDescriptor client = server.Accept();
  EXPECT_EQ(Receive(client, 4), "n\n1\n");
  TcpServer::Reset(std::move(client));
  Send(pipe, "2\n");
  EXPECT_EQ(Receive(server.Accept(), 4), "n\n2\n");
}

TEST_F(TcpTest, ASlowReaderLosesNothing) {
  const std::string rows = Numbers(1, 3'000'000);
  cluster.folder().Write("rows.csv", rows);
  server.Listen();
  const Process run(cluster.folder().path(),
                    {"nebuli", "run", "-e",
                     absl::Substitute("SELECT n FROM File(file_path = 'rows.csv', SCHEMA(n INT64)) "
                                      "INTO TCP(socket_host = '127.0.0.1', socket_port = $0)",
                                      server.port())});
  const FileDescriptor client = server.Accept();
  constexpr size_t kSip = 64;
  std::string received;
  for (std::string sip; !(sip = Receive(client, kSip)).empty();) received += sip;
  EXPECT_TRUE(received == rows) << received.size() << " of " << rows.size();
}

}  // namespace
}  // namespace nes::test
