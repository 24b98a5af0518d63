#include <sys/resource.h>

#include <csignal>

#include "absl/strings/match.h"
#include "absl/strings/substitute.h"

#include "tests/connectors/one_worker.h"
#include "tests/connectors/peers/certificate.h"
#include "tests/connectors/peers/mosquitto.h"

namespace nes::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class MqttTest : public OneWorker {
 protected:
  std::string Topic(const std::string& options) const {
    return absl::Substitute("MQTT($0, $1)", broker.option(), options);
  }

  void Follow(const std::string& options) const {
    Start("q", "SELECT * FROM " + Topic(options));
    cluster.AwaitStatus("q", "subscribed at");
  }

  // Lets in only `ada`, and only by TLS. Returns the options for that, apart from the secrets.
  std::string StartGuardedBroker(const Certificate& certificate) {
    EXPECT_EQ(RunToEnd(broker.folder(), {"mosquitto_passwd", "-b", "-c", "users", "ada", "sesame"})
                  .status,
              0);
    broker.Start(absl::Substitute("password_file users\ncertfile $0\nkeyfile $1",
                                  certificate.file(), certificate.key_file()));
    // A daemon looks in the first, and `nebuli run` in the second.
    for (const Folder* folder : {&std::as_const(secrets), &cluster.folder()}) {
      folder->Write("ca.pem", ReadFile(certificate.file()));
      folder->Write("right", "sesame\n");
      folder->Write("wrong", "barley\n");
    }
    return absl::Substitute("server_uri = 'mqtts://127.0.0.1:$0', topic = 't', username = 'ada'",
                            broker.port());
  }

  Mosquitto broker;
};

class MqttVersionTest : public MqttTest, public testing::WithParamInterface<const char*> {
 protected:
  static std::string Version() { return absl::Substitute("mqtt_version = '$0'", GetParam()); }
};

INSTANTIATE_TEST_SUITE_P(Both, MqttVersionTest, testing::Values("5", "3.1.1"));

TEST_P(MqttVersionTest, ASourceStartsWithoutItsBrokerAndOutlastsItsRestart) {
  Start("q", "SELECT * FROM " + Topic(Version() + ", topic = 't', SCHEMA(n INT64)"));
  cluster.AwaitStatus("q", "cannot reach mqtt://");
  broker.Start();
  cluster.AwaitStatus("q", "subscribed at");
  broker.Publish("t", Numbers(1, 2));
  AwaitRows("q", Numbers(1, 2));

  broker.Kill();
  cluster.AwaitStatus("q", "cannot");
  broker.Start();
  cluster.AwaitStatus("q", "subscribed at");
  broker.Publish("t", "3\n");
  AwaitRows("q", Numbers(1, 3));
}

TEST_P(MqttVersionTest, MessagesWaitForAWorkerThatIsDown) {
  broker.Start();
  Follow(Version() + ", topic = 't', deduplicate_by = 'n', SCHEMA(n INT64)");
  broker.Publish("t", "1\n2\n1\n");
  AwaitRows("q", Numbers(1, 2));
  cluster.KillWorker("pi");
  broker.Publish("t", "2\n3\n");
  RestartWorker();
  AwaitRows("q", Numbers(1, 3));
}

TEST_P(MqttVersionTest, ASinkHoldsItsRowsWhileTheBrokerIsStalled) {
  constexpr int kRows = 20'000;
  broker.Start();
  const std::unique_ptr<Process> subscriber = broker.Subscribe("t");
  cluster.folder().Write("rows.csv", Numbers(1, kRows));
  broker.Signal(SIGSTOP);
  cluster.Submit("SELECT * FROM File(file_path = 'rows.csv', SCHEMA(n INT64)) INTO " +
                 Topic(Version() + ", topic = 't'") + " SET(name = 'q')");
  cluster.AwaitCount("q", "rows_in", kRows);
  EXPECT_EQ(cluster.StatusOf("q")["state"].text(), "running");
  broker.Signal(SIGCONT);
  cluster.AwaitState("q", "finished");
  std::string expected;
  for (const std::string& line : Lines(Numbers(1, kRows))) expected += "t " + line + "\n";
  AwaitOutput(*subscriber, expected);
}

TEST_F(MqttTest, AMessageThatCannotBeStoredIsNotAcknowledged) {
  broker.Start();
  cluster.KillWorker("pi");
  {
    const Process worker(
        cluster.folder().path(),
        {"sh", "-c",
         "echo $$ >pid; trap '' XFSZ; exec nes-worker --name pi --data-dir pi.d --coordinator " +
             cluster.address()});
    Follow("topic = 't', deduplicate_by = 'n', SCHEMA(n INT64)");
    broker.Publish("t", "1\n");
    AwaitRows("q", "1\n");
    const rlimit full_disk{.rlim_cur = 1, .rlim_max = 1};
    ASSERT_EQ(prlimit(std::stoi(cluster.folder().Read("pid")), RLIMIT_FSIZE, &full_disk, nullptr),
              0);
    broker.Publish("t", "2\n");
    cluster.AwaitStatus("q", "File too large");
  }
  RestartWorker();
  broker.Publish("t", "3\n");
  AwaitRows("q", Numbers(1, 3));
}

TEST_F(MqttTest, TheTopicAndItsLevelsAreColumns) {
  broker.Start();
  Follow(
      "topic = 'plant/{site}/{line}/#', topic_column = 'whole', format = 'JSON', SCHEMA(site TEXT, "
      "line INT32, bar FLOAT64, whole TEXT)");
  broker.Publish("plant/north/7/pump", R"({"bar": 1.5, "site": "ignored"})");
  broker.Publish("yard/north/7/pump", R"({"bar": 2})");
  broker.Publish("plant/south/8", R"([{"bar": 3}, {"bar": 4}])");
  AwaitRows(
      "q",
      "north,7,1.5,plant/north/7/pump\nsouth,8,3.0,plant/south/8\nsouth,8,4.0,plant/south/8\n");
}

TEST_F(MqttTest, AMalformedJsonMessageCostsOnlyItself) {
  broker.Start();
  Follow("topic = 't', format = 'JSON', SCHEMA(n INT64 NOT NULL)");
  broker.Publish("t",
                 "{\"n\": \"open\n{\"n\": 1}\n[[[{\"n\":\n{\"n\": 2}\n\xff\xfe}}\n{\"n\": "
                 "3}\n{\"n\": \"x\"}\n{\"n\": 4}\n");
  AwaitRows("q", Numbers(1, 4));
  cluster.AwaitCount("q", "bad_rows", 4);
}

TEST_F(MqttTest, AnOpenQuoteDoesNotSwallowTheNextMessage) {
  broker.Start();
  Follow("topic = 't', SCHEMA(n INT64, note TEXT)");
  broker.Publish("t", "1,a\n2,\"b\n3,c\n4,\"d\"\n");
  AwaitRows("q", "1,a\n3,c\n4,d\n");
  cluster.AwaitCount("q", "bad_rows", 1);
}

TEST_F(MqttTest, OneMessagesHeaderDoesNotChangeHowOthersAreRead) {
  broker.Start();
  Follow("topic = 't', SCHEMA(a INT64, b INT64)");
  for (const char* message : {"b,a\n8,9", "a,b\n1,2", "3,4", "A, B\r\n5,6\r\n"}) {
    EXPECT_EQ(RunToEnd(broker.folder(), {"mosquitto_pub", "-h", "127.0.0.1", "-p", broker.port(),
                                         "-q", "1", "-t", "t", "-m", message})
                  .status,
              0);
  }
  AwaitRows("q", "1,2\n3,4\n5,6\n");
  cluster.AwaitStatus("q", "messages are read by position");
}

TEST_F(MqttTest, AMessageIsARepeatOnlyIfAllItsRecordsAre) {
  broker.Start();
  Follow("topic = 't', format = 'JSON', deduplicate_by = 'n', SCHEMA(n INT64)");
  broker.Publish("t", R"([{"n": 1}, {"n": 2}]
{"n": 2}
[{"n": 1}, {"n": 3}]
)");
  AwaitRows("q", "1\n2\n1\n3\n");
}

TEST_F(MqttTest, RetainedMessagesComeOnlyIfAskedFor) {
  broker.Start();
  broker.Publish("t", "1\n", {"--retain"});
  Follow("topic = 't', SCHEMA(n INT64)");
  broker.Publish("t", "2\n");
  AwaitRows("q", "2\n");
  EXPECT_EQ(RunAlone("SELECT n FROM " + Topic("topic = 't', retained = TRUE, SCHEMA(n INT64)") +
                     " LIMIT 1")
                .output,
            "n\n1\n");
}

TEST_F(MqttTest, ColumnsAreInferredFromTheFirstMessages) {
  broker.Start();
  broker.Publish("plant/north", R"({"bar": 1.5, "on": true})", {"--retain"});
  const Outcome outcome =
      RunAlone("SELECT * FROM " +
               Topic("topic = 'plant/{site}', retained = TRUE, format = 'JSON'") + " LIMIT 1");
  EXPECT_EQ(outcome.output, "bar,on,site\n1.5,true,north\n") << outcome.errors;
}

TEST_F(MqttTest, AForgottenFormatIsPointedOutWhileTheQueryRuns) {
  broker.Start();
  broker.Publish("t", R"({"n": 1, "bar": 1.5})", {"--retain"});
  const std::string source = Topic("topic = 't', retained = TRUE, SCHEMA(n INT64, bar FLOAT64)");
  const Process run(broker.folder().path(), {"nebuli", "run", "-e", "SELECT * FROM " + source});
  EXPECT_TRUE(Eventually([&] { return absl::StrContains(run.errors(), "format = 'JSON'"); }));
  EXPECT_FALSE(run.has_ended());
}

TEST_F(MqttTest, EachRowHasItsOwnTopicWhichAValueCannotLeave) {
  broker.Start();
  const std::unique_ptr<Process> subscriber = broker.Subscribe("#");
  cluster.folder().Write("rows.csv", "site,n\nnorth,1\na/#,2\n");
  const Outcome outcome = RunAlone("SELECT * FROM 'rows.csv' INTO " +
                                   Topic("topic = 'alarms/{site}', format = 'JSON'"));
  ASSERT_EQ(outcome.status, 0) << outcome.errors;
  AwaitOutput(
      *subscriber,
      "alarms/north {\"site\":\"north\",\"n\":1}\nalarms/a%2F%23 {\"site\":\"a/#\",\"n\":2}\n");
}

TEST_F(MqttTest, TlsAndAPasswordWorkAndTheSecretShowsNowhere) {
  const Certificate certificate;
  const std::string options =
      StartGuardedBroker(certificate) + ", ca_file = 'ca.pem', password_file = 'right'";
  Start("q", "SELECT * FROM MQTT(" + options + ", SCHEMA(n INT64))");
  cluster.AwaitStatus("q", "subscribed at mqtts://");
  cluster.folder().Write("rows.csv", "n\n7\n");
  EXPECT_EQ(RunAlone("SELECT * FROM 'rows.csv' INTO MQTT(" + options + ")").status, 0);
  AwaitRows("q", "7\n");
  const std::string status = cluster.Nebuli({"status", "q", "--json"}).output;
  EXPECT_THAT(status, HasSubstr("mqtts://"));
  EXPECT_THAT(status, Not(HasSubstr("sesame")));
  EXPECT_EQ(RunToEnd(cluster.folder(), {"grep", "-r", "sesame", "pi.d", "coordinator.d"}).status,
            1);
}

TEST_F(MqttTest, ARefusedLoginOrCertificateFailsWithItsCause) {
  const Certificate certificate;
  const std::string select =
      "SELECT * FROM MQTT(SCHEMA(n INT64), " + StartGuardedBroker(certificate);
  EXPECT_THAT(ErrorOf(select + ", ca_file = 'ca.pem', password_file = 'wrong')"),
              HasSubstr("Check `username` and the password"));
  EXPECT_THAT(ErrorOf(select + ", password_file = 'right')"),
              HasSubstr("certificate cannot be verified"));
  EXPECT_THAT(
      cluster.Nebuli({"submit", "-e", select + ", password_env = 'PATH') INTO Void()"}).errors,
      HasSubstr("begin with NES_"));
}

TEST_F(MqttTest, TwoRunsOfOneScriptDoNotShareAClientId) {
  broker.Start();
  broker.Publish("t", "1\n", {"--retain"});
  const Arguments command = {
      "nebuli", "run", "-e",
      "SELECT n FROM " + Topic("topic = 't', retained = TRUE, SCHEMA(n INT64)")};
  const Process first(cluster.folder().path(), command);
  const Process second(cluster.folder().path(), command);
  for (const Process* run : {&first, &second}) AwaitOutput(*run, "n\n1\n");
  broker.Publish("t", "2\n");
  for (const Process* run : {&first, &second}) AwaitOutput(*run, "n\n1\n2\n");
  EXPECT_THAT(broker.log(), Not(HasSubstr("already connected")));
}

TEST_F(MqttTest, AStoppedQueryLeavesNoSessionThatGathersMessages) {
  broker.Start();
  Follow("topic = 't', SCHEMA(n INT64)");
  cluster.Do({"stop", "q"});
  // The log has c1 for a client that asks for a clean start.
  EXPECT_TRUE(Eventually([&] { return absl::StrContains(broker.log(), "(p5, c1"); }))
      << broker.log();
}

}  // namespace
}  // namespace nes::test
