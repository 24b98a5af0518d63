#include "nes-optimizer/cost/allocation.h"

#include "gmock/gmock.h"

#include "nes-optimizer/placement/strategy.h"

namespace nes {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Optional;

constexpr WorkerIndex kCloud = 0;
constexpr WorkerIndex kEdge = 1;

// A source on the edge, and one operator whose rows go both to a sink there and, through another,
// to one in the cloud.
class AllocationTest : public testing::Test {
 protected:
  Allocation Placed(const Router& router, const std::vector<WorkerIndex>& workers) const {
    Allocation allocation(graph, router);
    for (const WorkerIndex worker : workers) allocation.Place(worker);
    return allocation;
  }

  std::optional<std::string> ShortageOfSecond(WorkerIndex worker) const {
    const Router router(topology);
    return Placed(router, {kEdge}).FindShortage(worker, Limits::kAll);
  }

  std::vector<WorkerIndex> Choices(const char* strategy) const {
    const Router router(topology);
    Allocation allocation(graph, router);
    allocation.Complete(Registry<PlacementStrategy>::Find(strategy)->choose);
    return allocation.workers();
  }

  Topology topology = {
      {"cloud", {.tier = "cloud", .capacity = {.cpu = 2, .memory = 1e9, .slots = 9}}},
      {"edge",
       {.tier = "fog", .downstream = {{.to = "cloud", .latency = 0.1, .bandwidth = 2000}}}}};
  const OperatorGraph graph = {{.pin = kEdge, .rate = 100, .row_bytes = 10},
                               {.inputs = {0},
                                .selectivity = 0.5,
                                .row_bytes = 10,
                                .cost = 0.002,
                                .memory = 5e6,
                                .takes_slot = true},
                               {.inputs = {1}, .pin = kEdge},
                               {.inputs = {1}, .selectivity = 0.1, .row_bytes = 10, .cost = 0.001},
                               {.inputs = {3}, .pin = kCloud}};
};

TEST_F(AllocationTest, SumsQueuesAndLatenciesOverAllPaths) {
  const Router router(topology);
  const double shared = 1 / (500.0 - 100);
  const double link = 0.1 + (1 / (200.0 - 50));
  const double last = 1 / (2000.0 - 50);
  EXPECT_NEAR(Placed(router, {kEdge, kEdge, kEdge, kCloud, kCloud}).ResponseTime(),
              (2 * shared) + link + last, 1e-12);
}

TEST_F(AllocationTest, AnOverloadedQueueHasNoResponseTime) {
  topology["edge"].used.cpu = 0.8;
  const Router router(topology);
  EXPECT_EQ(Placed(router, {kEdge, kEdge, kEdge, kCloud, kCloud}).ResponseTime(), HUGE_VAL);
}

TEST_F(AllocationTest, NamesWhatIsShort) {
  EXPECT_EQ(ShortageOfSecond(kCloud), std::nullopt);
  topology["edge"].downstream[0].bandwidth = 900;
  EXPECT_EQ(
      ShortageOfSecond(kCloud),
      "the link from `edge` to `cloud` would carry 1 KB a second, and its `bandwidth` is 900 B");
  topology["cloud"].capacity.memory = 1e6;
  EXPECT_EQ(ShortageOfSecond(kCloud), "`cloud` would need 5 MB, and its `memory` is 1 MB");
  topology["cloud"].capacity.cpu = 0.1;
  EXPECT_EQ(ShortageOfSecond(kCloud), "`cloud` would need 0.2 cores, and its `cpu` is 0.1");
  topology["cloud"].used.slots = 9;
  EXPECT_THAT(ShortageOfSecond(kCloud), Optional(HasSubstr("`capacity` is 9")));
}

TEST_F(AllocationTest, RegionPatternsSendToTheCloudOnlyWhatLeadsOnlyThere) {
  EXPECT_THAT(Choices("cloud"), ElementsAre(kEdge, kCloud, kEdge, kCloud, kCloud));
  EXPECT_THAT(Choices("rtr"), ElementsAre(kEdge, kEdge, kEdge, kEdge, kCloud));
  EXPECT_THAT(Choices("rtr-rp"), ElementsAre(kEdge, kEdge, kEdge, kCloud, kCloud));
}

}  // namespace
}  // namespace nes
