#include "nes-runtime/dataflow/scheduler.h"

#include <string>
#include <vector>

#include "gtest/gtest.h"

namespace nes {
namespace {

struct EmptyTask final : Task {
  absl::Status Run(Thread& /*thread*/, Pipeline /*pipeline*/) override { return absl::OkStatus(); }
  absl::StatusOr<Progress> Retire(absl::Status /*outcome*/) override { return Progress(); }
};

struct Faucet final : Feed {
  void Start(Wake /*wake*/) override {}

  std::unique_ptr<Task> Take() override {
    ++times_asked;
    return is_open ? std::make_unique<EmptyTask>() : nullptr;
  }

  bool is_open = true;
  int times_asked = 0;
};

class SchedulerTest : public testing::Test {
 protected:
  static std::vector<Pipeline> MakeInputs() {
    std::vector<Pipeline> inputs(3);
    for (Pipeline& input : inputs) input = {.feed = std::make_unique<Faucet>(), .is_paced = true};
    return inputs;
  }

  Faucet& faucet(size_t pipeline) { return static_cast<Faucet&>(*pipelines[pipeline].feed); }

  // Whose the next turns are.
  std::string Turns(int count) {
    std::string turns;
    while (count-- > 0) {
      const std::optional<Scheduler::Turn> turn = scheduler.Next(/*takes_input=*/true);
      turns += turn ? std::to_string(turn->pipeline) : "-";
    }
    return turns;
  }

  std::vector<Pipeline> pipelines = MakeInputs();
  Scheduler scheduler{pipelines};
};

TEST_F(SchedulerTest, TheFiniteInputFurthestBehindGoesFirst) {
  scheduler.Note(0, {.watermark = 20}, 1);
  scheduler.Note(1, {.watermark = 10}, 1);
  scheduler.Note(2, {.watermark = 20}, 1);
  EXPECT_EQ(Turns(2), "11");
  scheduler.Note(1, {.watermark = 30}, 1);
  EXPECT_EQ(Turns(4), "0202");
}

TEST_F(SchedulerTest, AFloodOfOldRowsStarvesNoLiveInput) {
  scheduler.Note(0, {.watermark = 10, .is_live = true}, 1);
  scheduler.Note(1, {.watermark = 20, .is_live = true}, 1);
  scheduler.Note(2, {.watermark = 5}, 1);
  EXPECT_EQ(Turns(8), "02120212");
}

TEST_F(SchedulerTest, PausesAnInputThatIsFarAheadUntilItDrains) {
  faucet(1).is_open = faucet(2).is_open = false;
  scheduler.Note(0, {.watermark = 10, .is_live = true}, Confluence::kLongestLead + 1);
  EXPECT_EQ(Turns(1), "-");
  EXPECT_TRUE(scheduler.IsPaused(0));
  scheduler.StopPausing();
  EXPECT_EQ(Turns(1), "0");
}

TEST_F(SchedulerTest, AsksAFeedWithoutWorkOnlyAfterItHasWoken) {
  faucet(1).is_open = false;
  EXPECT_EQ(Turns(6), "020202");
  EXPECT_EQ(faucet(1).times_asked, 1);
  faucet(1).is_open = true;
  scheduler.Wake(1);
  EXPECT_EQ(Turns(1), "1");
}

}  // namespace
}  // namespace nes
