// A polled source is read only as often as its queries ask.
#include <filesystem>

#include "absl/strings/match.h"
#include "gmock/gmock.h"

#include "tests/support/cluster.h"
#include "tests/support/named_query.h"

namespace nes::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class PollingTest : public testing::Test {
 protected:
  PollingTest() {
    cluster.StartWorker("pi");
    SetReading("21500\n");
    cluster.Submit(
        "CREATE LOGICAL SOURCE probe(millidegrees INT64);"
        "CREATE PHYSICAL SOURCE FOR probe TYPE File SET(file_path = 'temp', poll_interval = '1 "
        "HOUR')");
  }

  void SetReading(const std::string& text) const {
    cluster.folder().Write("next", text);
    std::filesystem::rename(cluster.folder().path() / "next", cluster.folder().path() / "temp");
  }

  void Start(const std::string& name, const std::string& settings = "") const {
    cluster.Submit(Named(name, "SELECT * FROM probe", settings));
  }

  void AwaitRow(const std::string& query, const std::string& row) const {
    EXPECT_TRUE(
        Eventually([&] { return absl::StrContains(cluster.folder().Read(query + ".csv"), row); }));
  }

  Cluster cluster;
};

TEST_F(PollingTest, TheMostDemandingQuerySetsThePaceAndEachKeepsItsOwn) {
  Start("hourly");
  AwaitRow("hourly", "21500");
  Start("eager", "poll_interval = '5 MS'");
  cluster.AwaitStatus("hourly", "polled every 5ms, shared by 2");
  SetReading("22000");
  AwaitRow("eager", "22000");
  cluster.Do({"move", "eager"});
  cluster.Do({"move", "hourly"});
  SetReading("23000");
  AwaitRow("eager", "23000");
  cluster.Do({"stop", "eager"});
  cluster.AwaitStatus("hourly", "polled every 1h");
  cluster.Do({"stop", "hourly"});
  EXPECT_THAT(Lines(cluster.folder().Read("hourly.csv")), ElementsAre("21500"));
}

TEST_F(PollingTest, AFailedSampleCostsOnlyItself) {
  Start("eager", "poll_interval = '5 MS'");
  std::filesystem::remove(cluster.folder().path() / "temp");
  cluster.AwaitStatus("eager", "cannot take a sample: Cannot open 'temp'");
  SetReading("22000\n");
  AwaitRow("eager", "22000");
}

TEST(Polling, EachSampleIsAFileOfItsOwn) {
  const Folder folder;
  folder.Write("now.csv", "id,level\n1,5\n2,7");
  const Outcome outcome = RunToEnd(
      folder, {"nebuli", "run", "-e",
               "SELECT * FROM File(file_path = 'now.csv', poll_interval = '1 MS') LIMIT 5"});
  EXPECT_EQ(outcome.output, "id,level\n1,5\n2,7\n1,5\n2,7\n1,5\n") << outcome.errors;
}

TEST(Polling, WhatCannotBePolledIsRefused) {
  const Folder folder;
  folder.Write("a.csv", "n\n1\n");
  const FileDescriptor pipe = folder.MakePipe("pipe");
  const auto refusal = [&](const std::string& from) {
    return RunToEnd(folder, {"nebuli", "run", "-e", "SELECT * FROM " + from}).errors;
  };
  EXPECT_THAT(refusal("'a.csv' SET(poll_interval = '1 SEC')"), HasSubstr("no polled source"));
  EXPECT_THAT(refusal("File(file_path = 'a.csv', poll_interval = '0')"), HasSubstr("from '1 MS'"));
  EXPECT_THAT(refusal("File(file_path = 'a.csv', poll_interval = '1 SEC', follow = TRUE)"),
              HasSubstr("does not go with"));
  EXPECT_THAT(refusal("File(file_path = 'pipe', poll_interval = '1 SEC')"),
              HasSubstr("no regular file"));
}

}  // namespace
}  // namespace nes::test
