#include <unistd.h>

#include <array>

#include "absl/strings/match.h"
#include "absl/strings/substitute.h"

#include "tests/connectors/one_worker.h"
#include "tests/connectors/peers/certificate.h"
#include "tests/support/status_assertions.h"
#include "tests/support/tcp_server.h"

namespace nes::test {
namespace {

using testing::AllOf;
using testing::EndsWith;
using testing::HasSubstr;
using testing::StartsWith;

class HttpTest : public OneWorker {
 protected:
  std::string Url(const std::string& path, const std::string& scheme = "http") const {
    return absl::StrCat(scheme, "://127.0.0.1:", server.port(), path);
  }

  void Listen(const std::string& options) const {
    Start("q", absl::Substitute("SELECT * FROM HTTPListener(listen_port = $0, $1)", server.port(),
                                options));
    cluster.AwaitStatus("q", "listening on");
  }

  // Returns the answer's body, and then its status.
  std::string Post(const std::string& path, const std::string& body,
                   const std::string& header = "Accept: */*") const {
    cluster.folder().Write("body", body);
    return RunToEnd(cluster.folder(),
                    {"curl", "--silent", "--noproxy", "*", "--write-out", "%{http_code}",
                     "--header", header, "--data-binary", "@body", Url(path)})
        .output;
  }

  // Takes a request up to `ending`, answers it, and returns it.
  std::string Answer(const std::string& ending, const std::string& status) const {
    const FileDescriptor client = server.Accept();
    std::string request;
    for (char byte = 0; !absl::EndsWith(request, ending) && read(client.number(), &byte, 1) == 1;)
      request += byte;
    EXPECT_TRUE(
        WriteAll(client.number(),
                 "HTTP/1.1 " + status + "\r\nConnection: close\r\nContent-Length: 0\r\n\r\n",
                 "the client")
            .ok());
    return request;
  }

  TcpServer server;
};

TEST_F(HttpTest, WhatHasBeenAnsweredOutlastsAKill) {
  Listen("format = 'JSON', SCHEMA(n INT64)");
  EXPECT_EQ(Post("/", R"({"n": 1})"), "204");
  EXPECT_EQ(Post("/", R"({"n": "broken)"), "204");
  EXPECT_EQ(Post("/", R"([{"n": 2}, {"n": 3}])"), "204");
  RestartWorker();
  ASSERT_TRUE(Eventually([&] { return Post("/", R"({"n": 4})") == "204"; }));
  AwaitRows("q", Numbers(1, 4));
}

TEST_F(HttpTest, EachBodyMayHaveItsOwnHeader) {
  Listen("SCHEMA(a INT64, b INT64)");
  for (const char* body : {"a,b\n1,2", "b,a\n4,3\n", "5,6"}) EXPECT_EQ(Post("/", body), "204");
  AwaitRows("q", "1,2\n3,4\n5,6\n");
}

TEST_F(HttpTest, AWrongRequestIsToldWhy) {
  secrets.Write("token", "sesame\n");
  Listen("path = '/rows', token_file = 'token', SCHEMA(n INT64)");
  const std::string token = "Authorization: Bearer sesame";
  EXPECT_THAT(Post("/rows", "7", "Authorization: Bearer barley"), EndsWith("401"));
  EXPECT_EQ(Post("/", "8", token), "This source takes rows at /rows\n404");
  EXPECT_EQ(Post("/rows", std::string(size_t{5} << 20, '9'), token),
            "Send at most 4 MiB at once.\n413");
  EXPECT_EQ(Post("/rows", "1", token), "204");
  AwaitRows("q", "1\n");
  EXPECT_THAT(ErrorOf(absl::Substitute(
                  "SELECT * FROM HTTPListener(listen_port = $0, SCHEMA(n INT64))", server.port())),
              HasSubstr("Choose another `listen_port`"));
}

TEST_F(HttpTest, APageIsPolledOverTlsOnceItsServerIsUp) {
  const Certificate certificate;
  secrets.Write("ca.pem", ReadFile(certificate.file()));
  cluster.folder().Write("page", R"({"n": 7})");
  const std::string source = absl::Substitute(
      "SELECT n FROM HTTP(url = '$0', format = 'JSON', poll_interval = '20 MS', SCHEMA(n INT64)",
      Url("/page", "https"));
  Start("trusting", source + ", ca_file = 'ca.pem') LIMIT 3");
  Start("wary", source + ")");
  cluster.AwaitStatus("trusting", "Connection refused");
  const Process pages(
      cluster.folder().path(),
      {"openssl", "s_server", "-WWW", "-accept", absl::StrCat("127.0.0.1:", server.port()), "-cert",
       certificate.file(), "-key", certificate.key_file()});
  AwaitRows("trusting", "7\n7\n7\n");
  cluster.AwaitStatus("wary", "certificate cannot be verified");
}

TEST_F(HttpTest, AWebhookIsTriedAgainAndARefusalIsShown) {
  cluster.folder().Write("rows.csv", "n\n1\n2\n");
  secrets.Write("token", "sesame");
  cluster.Submit(
      absl::Substitute("SELECT * FROM 'rows.csv' INTO HTTP(url = '$0', format = 'JSON', token_file "
                       "= 'token') SET(name = 'q')",
                       Url("/hook")));
  cluster.AwaitStatus("q", "Connection refused");
  server.Listen();
  EXPECT_THAT(Answer("}", "503 Busy"),
              AllOf(StartsWith("POST /hook HTTP/1.1"), HasSubstr("Bearer sesame"),
                    HasSubstr("application/json")));
  EXPECT_THAT(Answer("}", "200 OK"), EndsWith(R"({"n":1})"));
  EXPECT_THAT(Answer("}", "400 Bad"), EndsWith(R"({"n":2})"));
  cluster.AwaitStatus("q", "It answers 400");
}

}  // namespace
}  // namespace nes::test
