#include "nes-runtime/sharing/sample_gate.h"

#include <vector>

#include "gmock/gmock.h"

namespace nes {
namespace {

using testing::ElementsAre;

// All in milliseconds.
std::vector<int> Admitted(int interval, int spacing, const std::vector<int>& times) {
  SampleGate gate(absl::Milliseconds(interval));
  std::vector<int> admitted;
  for (const int time : times) {
    const bool is_admitted =
        gate.Admits({true, absl::Milliseconds(time), absl::Milliseconds(spacing)});
    EXPECT_EQ(gate.Admits({.begins = false}), is_admitted);
    if (is_admitted) admitted.push_back(time);
  }
  return admitted;
}

TEST(SampleGate, TheQueryThatSetsThePaceGetsAll) {
  EXPECT_THAT(Admitted(100, 100, {0, 180, 200, 290}), ElementsAre(0, 180, 200, 290));
}

TEST(SampleGate, AnotherGetsTheNearestAndDoesNotDrift) {
  EXPECT_THAT(
      Admitted(240, 100, {0, 101, 199, 300, 402, 500, 600, 699, 800, 900, 1000, 1100, 1200}),
      ElementsAre(0, 199, 500, 699, 1000, 1200));
}

TEST(SampleGate, MissedSamplesAreNotMadeUpFor) {
  EXPECT_THAT(Admitted(300, 100, {0, 5000, 5100, 5200, 5300}), ElementsAre(0, 5000, 5300));
}

TEST(SampleGate, ASampleThatIsUnderWayIsLeftOut) {
  EXPECT_FALSE(SampleGate(absl::Seconds(1)).Admits({.begins = false}));
}

}  // namespace
}  // namespace nes
