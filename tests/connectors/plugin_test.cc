#include <filesystem>

#include "absl/strings/str_replace.h"
#include "gmock/gmock.h"

#include "nes-common/version.h"
#include "tests/connectors/one_worker.h"
#include "tests/support/tcp_server.h"

namespace nes::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::string TestPlugin() { return ProgramFolder() / "test_plugin.so"; }

// Builds a copy of the example in `folder`, against nothing but installed headers.
void BuildExample(const Folder& folder) {
  std::filesystem::copy("examples/plugin", folder.path() / "source");
  const std::string prefix = folder.path() / "prefix";
  for (const Arguments& command :
       std::vector<Arguments>{{"cmake", "--install", ProgramFolder().parent_path(), "--component",
                               "headers", "--prefix", prefix},
                              {"cmake", "-S", "source", "-B", "built", "-G", "Ninja",
                               "-DCMAKE_CXX_COMPILER=clang++-19", "-DCMAKE_PREFIX_PATH=" + prefix},
                              {"cmake", "--build", "built"}}) {
    const Outcome outcome = RunToEnd(folder, command);
    ASSERT_EQ(outcome.status, 0) << outcome.output << outcome.errors;
  }
}

TEST(PluginTest, TheExampleBuildsOutOfTheTreeAndPollsADevice) {
  const Folder folder;
  ASSERT_NO_FATAL_FAILURE(BuildExample(folder));
  const TcpServer free;
  const std::string port = std::to_string(free.port());
  folder.Write("pump.sql",
               absl::StrReplaceAll(ReadFile("examples/plugin/pump.sql"), {{"1502", port}}));
  const Process device(folder.path(), {"built/modbus-device", port});
  const Outcome outcome =
      RunToEnd(folder, {"nebuli", "--plugin", "built/modbus.so", "run", "pump.sql"});
  EXPECT_EQ(outcome.output, "pressure,bit\n1,0\n1,3\n2,0\n2,3\n") << outcome.errors;
  EXPECT_THAT(
      RunToEnd(folder, {"nebuli", "--plugin", "built/modbus.so", "explain", "pump.sql"}).output,
      HasSubstr("mode = 512"));
}

TEST(PluginTest, APlainFunctionIsEnough) {
  const Folder folder;
  folder.Write("rows.csv", "n,celsius\n1,100\n2,\n");
  const Outcome outcome = RunToEnd(folder, {"nebuli", "--plugin", TestPlugin(), "run", "-e",
                                            "SELECT n, FAHRENHEIT(celsius) AS f FROM 'rows.csv'"});
  EXPECT_EQ(outcome.output, "n,f\n1,212.0\n2,\n") << outcome.errors;
}

TEST(PluginTest, OnlyWorkersThatHaveThePluginRunWhatItAdds) {
  const Arguments plugin = {"--plugin", TestPlugin()};
  Cluster cluster(plugin);
  cluster.StartWorker("edge", {"--downstream", "cloud"});
  const Process& cloud = cluster.StartWorker("cloud", plugin);
  for (const char* name : {"edge", "cloud"}) cluster.AwaitWorker(name);
  cluster.folder().Write("rows.csv", "ts,site,flags\n1,north,1\n2,north,4\n3,north,5\n");
  const std::string select =
      "SELECT site, ANY_BITS(flags) FROM File(file_path = 'rows.csv', host = 'edge') GROUP BY site "
      "WINDOW TUMBLING(ts, SIZE 1 SEC)";
  cluster.Submit(select + " INTO Shout(host = 'cloud') SET(name = 'q')");
  AwaitOutput(cloud, "NORTH,5\n");
  EXPECT_THAT(cluster.WorkersOf("q", "Aggregate"), ElementsAre("cloud"));
  EXPECT_THAT(cluster.Nebuli({"submit", "-e", select + " INTO Print(host = 'edge')"}).errors,
              HasSubstr("test 1"));
  EXPECT_THAT(cluster
                  .Nebuli({"submit", "-e",
                           "SELECT ts FROM File(file_path = 'rows.csv', host = 'edge') INTO "
                           "Shout(host = 'edge')"})
                  .errors,
              HasSubstr("test 1"));
}

TEST(PluginTest, AnotherReleaseOrAnotherKindOfFileIsRefused) {
  const Folder folder;
  const std::string release = "|" NES_VERSION "|";
  folder.Write("old.so",
               absl::StrReplaceAll(ReadFile(TestPlugin()),
                                   {{release, absl::StrReplaceAll(release, {{".", "9"}})}}));
  folder.Write("text.so", "Hello");
  const auto error_of = [&](const std::string& file) {
    const Outcome outcome = RunToEnd(folder, {"nes-worker", "--name", "pi", "--plugin", file});
    EXPECT_NE(outcome.status, 0);
    return outcome.errors;
  };
  EXPECT_THAT(error_of("old.so"), HasSubstr("and this is " NES_VERSION));
  EXPECT_THAT(error_of("text.so"), HasSubstr("It is no plugin"));
  EXPECT_THAT(error_of("none.so"), HasSubstr("Check the path"));
}

}  // namespace
}  // namespace nes::test
