#pragma once

#include <string>

#include "absl/strings/match.h"
#include "absl/strings/substitute.h"
#include "gtest/gtest.h"

#include "tests/support/cluster.h"
#include "tests/support/named_query.h"
#include "tests/support/status_assertions.h"

namespace nes::test {

inline const Arguments kCoordinatorFlags = {"--data-dir", "coordinator.d"};

// An edge that reads the source `s` from a pipe, and a cloud behind a link that can be cut.
class DurableCluster : public testing::Test {
 protected:
  DurableCluster() {
    StartCloud();
    StartEdge();
    cluster.AwaitWorker("edge");
    cluster.Submit(
        "CREATE LOGICAL SOURCE s(ts INT64, n INT64, site VARSIZED);"
        "CREATE PHYSICAL SOURCE FOR s TYPE File SET(file_path = 'pipe', host = 'edge', "
        "tags.site = 'north', max_delay = '0 SEC')");
  }

  void StartCloud() { cluster.StartWorkerBehind(link, "cloud", {"--data-dir", "cloud.d"}); }

  void StartEdge(const Arguments& more = {}) {
    Arguments flags = {"--downstream", "cloud", "--data-dir", "edge.d"};
    flags.insert(flags.end(), more.begin(), more.end());
    cluster.StartWorker("edge", flags);
  }

  void Send(absl::string_view rows) const { ASSERT_OK(WriteAll(pipe.number(), rows, "the pipe")); }

  void AwaitFile(const std::string& query, const std::string& rows) const {
    EXPECT_TRUE(Eventually([&] { return cluster.folder().Read(query + ".csv") == rows; }))
        << cluster.folder().Read(query + ".csv");
  }

  void Finish(const std::string& query) {
    pipe = FileDescriptor();
    cluster.AwaitState(query, "finished");
  }

  TcpRelay link;
  Cluster cluster{kCoordinatorFlags};
  FileDescriptor pipe = cluster.folder().MakePipe("pipe");
};

inline constexpr const char* kTotal =
    "SELECT start, site, SUM(n) FROM s GROUP BY site WINDOW TUMBLING(ts, SIZE 1 SEC)";
inline constexpr const char* kRows = "SELECT ts, n FROM s";

}  // namespace nes::test
