#include "nes-coordinator/query/result_hub.h"

#include "gtest/gtest.h"

namespace nes {
namespace {

TEST(ResultHub, TellsASlowFollowerHowManyRowsItMissed) {
  std::vector<bool> tap_changes;
  const auto hub = std::make_shared<ResultHub>(Schema{{.name = {"n"}}},
                                               [&](bool is_on) { tap_changes.push_back(is_on); });
  // All of this arrives while the follower is busy with something else.
  const auto flood = [&] {
    proto::TappedRows rows;
    rows.set_batches(std::string(size_t{1} << 20, 'x'));
    rows.set_rows(10);
    for (int count = 0; count < 20; ++count) hub->Publish(rows);
    hub->Close();
    return false;
  };
  uint64_t seen = 0;
  uint64_t missed = 0;
  const auto count = [&](const proto::Results& results) {
    seen += results.batches().empty() ? 0 : 10;
    missed += results.missed_rows();
    return true;
  };
  hub->Read({.write = count, .has_left = flood, .on_owner_left = [] {
               FAIL();
             }});
  EXPECT_EQ(seen, 40);
  EXPECT_EQ(missed, 160);
  EXPECT_EQ(tap_changes, std::vector({true, false}));
}

}  // namespace
}  // namespace nes
