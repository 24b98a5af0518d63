#include <sys/socket.h>

#include <cerrno>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"

#include "nes-runtime/input/source.h"
#include "tests/support/process.h"
#include "tests/support/status_assertions.h"
#include "tests/support/tcp_server.h"

namespace nes {
namespace {

using test::Eventually;

constexpr size_t kBlockSize = 4096;

class TcpSourceTest : public testing::Test {
 protected:
  std::unique_ptr<Source> Start() {
    const Options::Values given = {{"socket_host", "127.0.0.1"},
                                   {"socket_port", absl::StrCat(server.port())},
                                   {"connect_timeout_seconds", "0"}};
    const Options options = Connector::Make(Direction::kSource, "TCP", given).value().options;
    auto source = Registry<SourceConnector>::Find("TCP")->open(options, context).value();
    source->Start([] {});
    return source;
  }

  test::TcpServer server;
  IoPool io;
  FileRoot files;
  ConnectorContext context{.io = io, .files = files, .block_size = kBlockSize};
};

TEST_F(TcpSourceTest, WaitsForItsServerAndSaysSo) {
  const std::unique_ptr<Source> source = Start();
  const std::string address = absl::StrCat("127.0.0.1:", server.port());
  EXPECT_FALSE(source->connection().is_up);
  EXPECT_EQ(source->connection().description, "connecting to " + address);
  EXPECT_FALSE(source->Claim());
  server.Listen();
  ASSERT_TRUE(Eventually([&] { return source->connection().is_up; }));
  EXPECT_EQ(source->connection().description, "connected to " + address);
}

// The pool would never shut down if the attempts went on.
TEST_F(TcpSourceTest, CanBeDrainedWhileItIsConnecting) {
  const std::unique_ptr<Source> source = Start();
  source->Drain();
  EXPECT_EQ(source->Claim().value().ending, Ending::kDrained);
}

TEST_F(TcpSourceTest, HoldsTheSenderBackAndLosesNothing) {
  server.Listen();
  const std::unique_ptr<Source> source = Start();
  std::string sent;
  {
    const FileDescriptor client = server.Accept();
    ssize_t size = 0;
    while (size >= 0) {
      const std::string piece = absl::StrCat(sent.size(), std::string(1000, ' '));
      size = send(client.number(), piece.data(), piece.size(), MSG_DONTWAIT);
      if (size > 0) sent.append(piece, 0, size);
    }
    ASSERT_EQ(errno, EAGAIN);
  }
  std::string received;
  for (Ending ending = Ending::kMore; ending == Ending::kMore;) {
    std::optional<Block> block = source->Claim();
    if (!block) continue;
    ASSERT_LE(block->size, kBlockSize);
    received.resize(received.size() + block->size);
    if (block->read)
      ASSERT_OK(block->read(received.data() + received.size() - block->size).status());
    ending = block->ending;
  }
  EXPECT_TRUE(received == sent);
}

TEST(TcpOptions, AreChecked) {
  const auto error = [](const std::string& name, const std::string& value) {
    Options::Values given = {{"socket_host", "::1"}, {"socket_port", "65535"}};
    given[name] = value;
    return std::string(Connector::Make(Direction::kSource, "TCP", given).status().message());
  };
  EXPECT_EQ(error("socket_domain", "AF_INET6"), "");
  EXPECT_THAT(error("socket_port", "65536"), testing::HasSubstr("from 1 to 65535"));
  EXPECT_THAT(error("socket_host", "localhost:80"), testing::HasSubstr("goes in socket_port"));
  EXPECT_THAT(error("socket_type", "SOCK_DGRAM"), testing::HasSubstr("sock_stream"));
  EXPECT_THAT(error("flush_interval_ms", "-1"), testing::HasSubstr("not negative"));
}

}  // namespace
}  // namespace nes
