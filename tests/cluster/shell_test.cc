// The shell, through a pseudo-terminal and through a pipe.
#include <csignal>
#include <memory>
#include <optional>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"

#include "tests/support/cluster.h"
#include "tests/support/status_assertions.h"
#include "tests/support/terminal.h"

namespace nes::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

constexpr const char* kPrompt = "nes> ";
constexpr const char* kCtrlC = "\x03";
constexpr const char* kCtrlD = "\x04";
constexpr const char* kUp = "\x1B[A";

std::string Cars(const std::string& path) {
  return absl::StrCat("CREATE LOGICAL SOURCE cars(speed INT32 NOT NULL, owner TEXT); ",
                      "CREATE PHYSICAL SOURCE FOR cars TYPE File SET(file_path = '", path, "');");
}

// The parameter says whether the cluster is one of daemons.
class Shell : public testing::TestWithParam<bool> {
 protected:
  Shell() {
    if (GetParam()) cluster_.emplace().StartWorker("cloud");
    folder().Write("cars.csv", "50,ann\n70,zoë\n");
  }

  const Folder& folder() const { return cluster_ ? cluster_->folder() : own_folder_; }
  Arguments Command() const { return cluster_ ? cluster_->NebuliCommand({}) : Arguments{"nebuli"}; }

  void Open() {
    terminal_ = std::make_unique<Terminal>(folder().path(), Command());
    ASSERT_TRUE(terminal_->Shows(kPrompt));
  }

  // Types `keys`, and waits for each of `answers` in turn.
  void Expect(absl::string_view keys, const std::vector<std::string>& answers) {
    if (HasFatalFailure()) return;
    terminal_->Type(keys);
    for (const std::string& answer : answers) ASSERT_TRUE(terminal_->Shows(answer)) << answer;
  }

  void OpenWithCars(const std::string& path) {
    Open();
    Expect(Cars(path) + "\n", {"OK", "OK", kPrompt});
  }

  Arguments Piped(const std::string& input) const {
    folder().Write("input", input);
    Arguments command = {"sh", "-c", R"(exec "$@" <input)", "sh"};
    for (const std::string& argument : Command()) command.push_back(argument);
    return command;
  }

  Folder own_folder_;
  std::optional<Cluster> cluster_;
  std::unique_ptr<Terminal> terminal_;
};

TEST_P(Shell, ReadsAStatementAcrossLinesAndSurvivesMistakes) {
  OpenWithCars("cars.csv");
  Expect("SELECT sped FROM cars;\n", {"Did you mean `speed`?", kPrompt});
  Expect("stauts\n", {"Did you mean `status`?", kPrompt});
  Expect("SELECT owner, ';' AS mark -- not the end;\n", {"...> "});
  Expect("FROM /* nor ; here */ cars\n", {"...> "});
  Expect("quit\n", {"The statement is still open", "...> "});
  Expect("WHERE owner = 'zoëë\x7F';\n", {"owner  mark", "zoë    ;", "2 rows in, 1 out", kPrompt});
  Expect("help\n", {"stop NAME", kPrompt});
  terminal_->Type("exit\n");
  EXPECT_EQ(terminal_->Wait(), 0);
  EXPECT_TRUE(terminal_->HasOriginalSettings());
}

TEST_P(Shell, CompletesKeywordsAndTheCatalogsNames) {
  OpenWithCars("cars.csv");
  Expect("CREATE SINK archive TYPE Fi\t", {"le "});
  Expect("SET(file_p\t", {"ath = "});
  Expect("'out.csv');\n", {"OK", kPrompt});
  Expect("sel\t", {"ect "});
  Expect("sqr\t", {"t("});
  Expect("spe\t", {"ed"});
  Expect(" - 1) AS root FROM c\t", {"ars "});
  Expect("WHERE speed = 50 INTO a\t", {"rchive"});
  Expect(";\n", {"query_1 finished"});
  EXPECT_THAT(folder().Read("out.csv"), testing::StartsWith("root\n7"));
  Expect("SHOW \t", {"FUNCTIONS", "LOGICAL SOURCES", "WORKERS"});
}

TEST_P(Shell, KeepsAStatementAsOneEntryOfAPrivateHistory) {
  OpenWithCars("cars.csv");
  Expect("SELECT speed + 1000 AS fast -- a comment\n", {"...> "});
  Expect("FROM cars WHERE owner = 'zoë';\n", {"1070", kPrompt});
  terminal_->Type(kCtrlD);
  ASSERT_EQ(terminal_->Wait(), 0);
  using std::filesystem::perms;
  EXPECT_EQ(std::filesystem::status(folder().path() / "state/nebuli/history").permissions(),
            perms::owner_read | perms::owner_write);
  Open();
  Expect(absl::StrCat(kUp, kUp, "\n"), {"OK", "OK", kPrompt});
  Expect(absl::StrCat(kUp, kUp, "\n"), {"1070", kPrompt});
}

TEST_P(Shell, StopsOnlyTheLiveQueryOnCtrlC) {
  const FileDescriptor pipe = folder().MakePipe("pipe");
  OpenWithCars("pipe");
  ASSERT_OK(WriteAll(pipe.number(), "123,ann\n", "the pipe"));
  Expect("SELECT speed FROM cars; SHOW SINKS;\n", {"123"});
  ASSERT_OK(WriteAll(pipe.number(), "456,bob\n", "the pipe"));
  Expect("", {"456"});
  Expect(kCtrlC, {"query_1 stopped: 2 rows in, 2 out.", kPrompt});
  Expect("SELECT 'never\n", {"...> "});
  Expect("closed", {"closed"});
  Expect(kCtrlC, {kPrompt});
  Expect("status\n", {"query_1  stopped", kPrompt});
  EXPECT_THAT(terminal_->Screen(), Not(Contains(HasSubstr("options"))));
  EXPECT_THAT(terminal_->Screen(), Not(Contains(HasSubstr("error"))));
}

TEST_P(Shell, RunsAQueryWithASinkInTheBackground) {
  const FileDescriptor pipe = folder().MakePipe("pipe");
  OpenWithCars("pipe");
  Expect("SELECT speed FROM cars INTO File(file_path = 'out.csv') SET(name = 'copy');\n",
         {"copy runs in the background", kPrompt});
  Expect("tail copy\n", {"Following"});
  // A tail begins with whichever row comes next.
  ASSERT_TRUE(Eventually([&] {
    EXPECT_TRUE(WriteAll(pipe.number(), "777,ann\n", "the pipe").ok());
    return testing::Value(terminal_->Screen(), Contains("  777"));
  }));
  Expect(kCtrlC, {kPrompt});
  Expect(kCtrlC, {"type `stop copy`", kPrompt});
  Expect("status copy\n", {"running", kPrompt});
  Expect("stop copy\n", {"copy stopped", kPrompt});
  EXPECT_THAT(folder().Read("out.csv"), testing::StartsWith("speed\n777\n"));
}

TEST_P(Shell, ReportsAFailureInTheBackgroundAndKeepsWhatIsBeingTyped) {
  const FileDescriptor pipe = folder().MakePipe("pipe");
  OpenWithCars("pipe");
  Expect("SELECT 10 / speed AS x FROM cars INTO File(file_path = 'out.csv');\n", {kPrompt});
  Expect("topol", {"topol"});
  ASSERT_OK(WriteAll(pipe.number(), "0,ann\n", "the pipe"));
  Expect("", {"error: query_1 failed.", "nes> topol"});
  Expect("ogy\n", {"tier", kPrompt});
}

TEST_P(Shell, SaysWhatBecomesOfItsQueriesAndRestoresTheTerminalOnSigterm) {
  const FileDescriptor pipe = folder().MakePipe("pipe");
  OpenWithCars("pipe");
  Expect("SELECT speed FROM cars INTO File(file_path = 'out.csv');\n", {"background", kPrompt});
  EXPECT_FALSE(terminal_->HasOriginalSettings());
  terminal_->Signal(SIGTERM);
  EXPECT_EQ(terminal_->Wait(), 0);
  EXPECT_TRUE(terminal_->HasOriginalSettings());
  EXPECT_TRUE(terminal_->Shows(cluster_ ? "Still running on the cluster" : "query_1 stopped"));
  if (cluster_) EXPECT_EQ(cluster_->StatusOf("query_1")["state"].text(), "running");
}

TEST_P(Shell, WithoutATerminalGoesOnAfterAMistakeAndWaitsForItsQueries) {
  const Outcome good = RunToEnd(folder(), Piped(Cars("cars.csv") + R"(
      SELECT speed FROM cars WHERE speed > 60;
      SELECT owner FROM cars INTO File(file_path = 'out.csv'))"));
  EXPECT_EQ(good.status, 0);
  EXPECT_EQ(good.output + good.errors, "speed\n70\n");
  EXPECT_EQ(folder().Read("out.csv"), "owner\nann\nzoë\n");

  const Outcome bad = RunToEnd(folder(), Piped(Cars("cars.csv") + R"(
      -- a comment
      SELECT sped FROM cars;
      SELECT 1 / (speed - 50) AS x FROM cars INTO File(file_path = 'out.csv');
      SHOW MODELS FORMAT JSON;)"));
  EXPECT_EQ(bad.status, 1);
  EXPECT_EQ(bad.output, "[]\n");
  EXPECT_THAT(bad.errors, HasSubstr("<stdin>:3:14: Unknown column `sped`"));
  EXPECT_THAT(bad.errors, HasSubstr("2 statements failed"));
}

TEST_P(Shell, WithoutATerminalStopsItsQueriesOnCtrlC) {
  const FileDescriptor pipe = folder().MakePipe("pipe");
  Process shell(folder().path(),
                Piped(Cars("pipe") + "SELECT speed FROM cars INTO File(file_path = 'out.csv');"));
  ASSERT_OK(WriteAll(pipe.number(), "5,ann\n", "the pipe"));
  ASSERT_TRUE(Eventually([&] { return folder().Read("out.csv") == "speed\n5\n"; }));
  shell.Signal(SIGINT);
  const Outcome outcome = shell.Wait();
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.errors, "query_1 stopped: 1 row in, 1 out.\n");
}

INSTANTIATE_TEST_SUITE_P(On, Shell, testing::Bool(),
                         [](const auto& info) { return info.param ? "Daemons" : "Embedded"; });

TEST(EmbeddedShell, RetiresTheImplicitWorkerOnceOthersAreDeclared) {
  const Folder folder;
  folder.Write("cars.csv", "50,ann\n");
  folder.Write("input", Cars("cars.csv") + R"(
      SELECT speed FROM cars;
      CREATE WORKER 'zenith'; CREATE WORKER 'north' SET(downstream = 'zenith');
      CREATE PHYSICAL SOURCE FOR cars TYPE File SET(file_path = 'cars.csv', host = 'north');
      SELECT speed FROM cars; SHOW WORKERS;
      DROP PHYSICAL SOURCE 2; DROP WORKER north; DROP WORKER zenith;
      SELECT speed FROM cars; SHOW WORKERS;)");
  const Outcome outcome = RunToEnd(folder, {"sh", "-c", "nebuli <input"});
  const std::string header = "name,tier,downstream,state,data,capacity";
  EXPECT_THAT(
      Lines(outcome.output),
      ElementsAre("speed", "50", "speed", "50", "50", header, "north,fog,zenith,embedded,,",
                  "zenith,cloud,,embedded,,", "speed", "50", header, "local,cloud,,embedded,,"))
      << outcome.errors;
}

TEST(EmbeddedShell, EndsWhenItsTerminalIsClosed) {
  const Folder folder;
  Terminal terminal(folder.path(), {"nebuli"});
  ASSERT_TRUE(terminal.Shows(kPrompt));
  terminal.HangUp();
  EXPECT_EQ(terminal.Wait(), 0);
}

TEST(EmbeddedShell, RestoresTheTerminalAfterACrash) {
  const Folder folder;
  Terminal terminal(folder.path(), {"sh", "-c", "ulimit -c 0; exec nebuli"});
  ASSERT_TRUE(terminal.Shows(kPrompt));
  terminal.Signal(SIGABRT);
  EXPECT_EQ(terminal.Wait(), 128 + SIGABRT);
  EXPECT_TRUE(terminal.HasOriginalSettings());
}

TEST(Progress, GivesWayToRowsAndLeavesNothingBehind) {
  for (const char* into : {"", " INTO Print()"}) {
    const Folder folder;
    FileDescriptor pipe = folder.MakePipe("pipe");
    Terminal terminal(folder.path(),
                      {"nebuli", "run", "-e", Cars("pipe") + "SELECT owner FROM cars" + into});
    ASSERT_TRUE(terminal.Shows("0 rows in, 0 out"));
    ASSERT_OK(WriteAll(pipe.number(), "1,ann\n2,bob\n", "the pipe"));
    ASSERT_TRUE(terminal.Shows("2 rows in, 2 out, "));
    pipe = FileDescriptor();
    ASSERT_EQ(terminal.Wait(), 0);
    std::vector<std::string> expected = {"ann", "bob", "query_1 finished: 2 rows in, 2 out.", ""};
    if (*into == '\0') expected.insert(expected.begin(), {"owner", "-----"});
    EXPECT_EQ(terminal.Screen(), expected);
  }
}

}  // namespace
}  // namespace nes::test
