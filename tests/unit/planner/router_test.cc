#include "nes-optimizer/topology/router.h"

#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"

namespace nes {
namespace {

// Each hop, with "<" if its receiver dials.
std::string Way(const Topology& topology, const std::string& from, const std::string& to) {
  const Router router(topology);
  if (!router.To(router.IndexOf(to)).StartAt(router.IndexOf(from))) return "none";
  std::string way = from;
  for (const Hop& hop : router.Path(router.IndexOf(from), router.IndexOf(to))) {
    absl::StrAppend(&way, hop.is_upstream ? " < " : " > ", router.NameOf(hop.to));
  }
  return way;
}

TEST(Router, TakesTheQuickestWayEvenIfItHasMoreHops) {
  const Topology topology = {{"cloud", {}},
                             {"edge", {.downstream = {{"cloud", 0.5}, {"hub", 0.01}}}},
                             {"hub", {.downstream = {{"cloud", 0.01}}}}};
  EXPECT_EQ(Way(topology, "edge", "cloud"), "edge > hub > cloud");
  EXPECT_EQ(Way(topology, "cloud", "edge"), "cloud < hub < edge");
}

TEST(Router, LinksPeersButNoOtherWorkersWithoutALink) {
  const Topology topology = {{"east", {.is_peer = true}},
                             {"edge", {.downstream = {{"east"}}}},
                             {"island", {}},
                             {"west", {.is_peer = true}}};
  EXPECT_EQ(Way(topology, "west", "edge"), "west > east < edge");
  EXPECT_EQ(Way(topology, "island", "edge"), "none");
}

TEST(DefaultWorker, IsNeitherAMisspeltNameNorAWorkerWithoutLinks) {
  const Topology topology = {{"alone", {.tier = "cloud"}},
                             {"clod", {.tier = "cloud", .is_only_named = true}},
                             {"cloud", {.tier = "cloud"}},
                             {"edge", {.downstream = {{"cloud"}}}},
                             {"sloppy", {.downstream = {{"clod"}}}}};
  EXPECT_EQ(DefaultWorker(topology).value(), "cloud");
}

TEST(Router, IsNotCaughtByACycleWithoutLatency) {
  const Topology topology = {{"a", {.downstream = {{"a", 0}, {"b", 0}}}},
                             {"b", {.downstream = {{"c", 0}}}},
                             {"c", {.downstream = {{"a", 0}}}}};
  EXPECT_EQ(Way(topology, "a", "c"), "a < c");
}

}  // namespace
}  // namespace nes
