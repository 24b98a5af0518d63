#include "nes-runtime/quality/pacer.h"

#include "gtest/gtest.h"

#include "nes-connectors/live/arrival_gauge.h"
#include "nes-runtime/connector_context.h"
#include "nes-runtime/quality/latency_histogram.h"
#include "nes-runtime/quality/shedder.h"

namespace nes {
namespace {

Instant At(double seconds) { return SecondsAfter(Instant(), 1000 + seconds); }

class PacerTest : public testing::Test {
 protected:
  Pacer WithGoal(const char* goal) {
    return {Quality::Make({{"latency_goal", goal}}).value(), shedder, ""};
  }

  // For ten seconds.
  static void Feed(Pacer& pacer, double seconds_per_megabyte, double cores) {
    for (int step = 0; step < 1000; ++step) {
      pacer.NoteInput(static_cast<uint64_t>(0.01 * cores / seconds_per_megabyte * 1e6));
      pacer.NoteExpense({.other_seconds = 0.01 * cores}, At(0.01 * step));
    }
  }

  Shedder shedder{1, [] {
                    return 0.0;
                  }};
};

TEST_F(PacerTest, TrainsAreAsLongAsTheGoalAllows) {
  Pacer hasty = WithGoal("20 MS");
  Pacer patient = WithGoal("10 SEC");
  for (Pacer* pacer : {&hasty, &patient}) Feed(*pacer, /*seconds_per_megabyte=*/0.2, /*cores=*/1);
  EXPECT_EQ(hasty.train_bytes(), 8192);  // 12,500 would take an eighth of the goal.
  EXPECT_EQ(patient.train_bytes(), kDefaultBlockSize);
}

TEST_F(PacerTest, WorkIsPressingFromHalfItsGoalUntilItIsWorthless) {
  const Urgency urgency = WithGoal("2 SEC").UrgencyOf(At(0), At(0));
  EXPECT_FALSE(urgency.IsPressing(At(0.9)));
  EXPECT_TRUE(urgency.IsPressing(At(1.1)));
  EXPECT_TRUE(urgency.IsPressing(At(3.9)));
  EXPECT_FALSE(urgency.IsPressing(At(4.1)));
  EXPECT_TRUE(WithGoal("20 MS").UrgencyOf(At(0), At(0)).IsPressing(At(0)));
  EXPECT_FALSE(WithGoal("20 MS").UrgencyOf(kUnknownInstant, At(0)).IsPressing(At(0)));
}

TEST_F(PacerTest, AQueryThatFillsACoreIsNotLight) {
  Pacer pacer = WithGoal("20 MS");
  Feed(pacer, /*seconds_per_megabyte=*/0.2, /*cores=*/0.9);
  EXPECT_FALSE(pacer.UrgencyOf(At(10), At(10)).is_light);
  EXPECT_TRUE(pacer.UrgencyOf(At(12), At(12)).is_light);
}

TEST(ArrivalGauge, HeldBackInputAgesUntilTheSourceRunsDry) {
  ArrivalGauge gauge;
  Instant arrival;
  for (int block = 0; block < 100; ++block) {
    gauge.NotePause(At(0.01 * block));
    arrival = gauge.NoteClaim(At(0.01 * block), At(0.01 * (block + 1)));
  }
  EXPECT_NEAR(SecondsBetween(At(0), arrival), 0, 0.001);
  gauge.NoteClaim(At(1), At(1.01));
  EXPECT_EQ(gauge.NoteClaim(At(1.02), At(1.03)), At(1.02));
}

TEST(ArrivalGauge, LargeMessagesThatAreTakenAtOnceDoNotAge) {
  ArrivalGauge gauge;
  for (int frame = 0; frame < 100; ++frame) {
    gauge.NotePause(At(0.04 * frame));
    EXPECT_EQ(gauge.NoteClaim(At(0.04 * frame), At((0.04 * frame) + 0.001)), At(0.04 * frame));
  }
}

TEST(LatencyHistogram, ItWeighsDelaysByTheirRows) {
  LatencyHistogram latencies;
  latencies.Add(0.001, 940);
  latencies.Add(0.03, 40);
  latencies.Add(2, 20);
  EXPECT_NEAR(latencies.Quantile(0.5), 0.001, 0.00005);
  EXPECT_NEAR(latencies.Quantile(0.95), 0.03, 0.0015);
  EXPECT_NEAR(latencies.Quantile(0.99), 2, 0.1);
  EXPECT_NEAR(latencies.MeanUtility(UtilityCurve({{0.02, 1}, {0.04, 0}})), 0.96, 0.003);
}

}  // namespace
}  // namespace nes
