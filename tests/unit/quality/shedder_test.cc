#include "nes-runtime/quality/shedder.h"

#include <array>
#include <cmath>
#include <random>

#include "gtest/gtest.h"

#include "tests/unit/quality/simulated_worker.h"

namespace nes::test {
namespace {

using Query = SimulatedWorker::Query;

const Options::Values kTolerant = {{"shed", "true"}};
const Options::Values kByValue = {{"value_column", "v"}, {"value_utility", "0: 0, 1: 1"}};

// At 50,000 rows a second it fills the thread.
Query Costly(double rate) { return {.rate = rate, .reading_cost = 0.2e-6, .other_cost = 19.8e-6}; }

TEST(Shedder, NothingIsDroppedWhileTheWorkerKeepsUp) {
  SimulatedWorker worker;
  Query& query = worker.Add(kTolerant, Costly(48'000));
  worker.Run(5);
  query.rate = 150'000;  // A burst that the goal allows for.
  worker.Run(0.1);
  query.rate = 10'000;
  worker.Run(2);
  EXPECT_EQ(query.shed, 0);
  EXPECT_GT(query.processed, 250'000);
}

TEST(Shedder, ItMeetsTheGoalAtThreeTimesTheLoadAndStopsAfterwards) {
  SimulatedWorker worker;
  Query& query = worker.Add(kTolerant, Costly(150'000));
  worker.Run(3);
  EXPECT_LT(query.worst_delay, 1);
  worker.Run(5);
  EXPECT_NEAR(query.share(), 0.3, 0.04);
  EXPECT_LT(query.worst_delay, 0.3);
  query.rate = 40'000;
  worker.Run(1);
  worker.Run(3);
  EXPECT_EQ(query.share(), 1);
  EXPECT_EQ(std::lround(query.weights), query.rows_in);
}

TEST(Shedder, ItHoldsSteadyAtThirtyTimesTheLoad) {
  SimulatedWorker worker;
  const Query& query = worker.Add(kTolerant, Costly(1'500'000));
  worker.Run(5);
  worker.Run(2);
  EXPECT_NEAR(query.share(), 0.027, 0.006);
  EXPECT_LT(query.worst_delay, 0.5);
}

TEST(Shedder, NothingIsGivenBackWhileAQueueGrows) {
  Budget budget;
  std::array demands = {Demand{.cost = 10}};
  const auto review = [&](const Budget::Period& period) {
    return demands[0].allowance = budget.Review(demands, period)[0];
  };
  const double cut = review({.seconds = 0.1, .is_short = true});
  EXPECT_LT(cut, 1);
  EXPECT_DOUBLE_EQ(review({.seconds = 0.1, .is_tight = true}), cut);
  EXPECT_GT(review({.seconds = 0.1}), cut);
}

TEST(Shedder, TheFirstRowsAfterASilenceAreKept) {
  SimulatedWorker worker;
  Query& query = worker.Add(kTolerant, Costly(500'000));
  worker.Run(4);
  query.rate = 0;
  worker.Run(5);
  query.rate = 1000;
  worker.Run(0.01);
  EXPECT_EQ(query.share(), 1);
}

TEST(Shedder, WhereReadingIsTheCostWholeBlocksAreDropped) {
  SimulatedWorker worker;
  const Query& query =
      worker.Add(kTolerant, {.rate = 150'000, .reading_cost = 18e-6, .other_cost = 2e-6});
  worker.Run(3);
  worker.Run(5);
  EXPECT_NEAR(query.share(), 0.3, 0.06);
  EXPECT_LT(query.worst_delay, 0.3);
}

TEST(Shedder, DropsFallWhereTheyFreeTheMostForTheLeast) {
  SimulatedWorker worker;
  const Query& cheap = worker.Add(kTolerant, {.rate = 50'000, .other_cost = 1e-6});
  const Query& precious = worker.Add({{"shed", "true"}, {"priority", "20"}}, Costly(20'000));
  const Query& costly = worker.Add(kTolerant, Costly(100'000));
  worker.Run(3);
  worker.Run(5);
  EXPECT_EQ(cheap.share(), 1);
  EXPECT_EQ(precious.share(), 1);
  EXPECT_NEAR(costly.share(), 0.22, 0.05);
}

TEST(Shedder, TheLeastShareHoldsEvenIfTheQueryFallsBehind) {
  SimulatedWorker worker;
  const Query& query = worker.Add({{"share_utility", "50%: 0.9, 100%: 1"}}, Costly(150'000));
  worker.Run(3);
  worker.Run(5);
  EXPECT_NEAR(query.share(), 0.5, 0.02);
  EXPECT_GT(query.worst_delay, 2);
}

TEST(Shedder, SemanticDropsKeepMoreValueThanRandomOnes) {
  const auto keep_value = [](const Options::Values& quality) {
    SimulatedWorker worker;
    const Query& query = worker.Add(quality, Costly(150'000));
    worker.Run(3);
    worker.Run(5);
    return query.value_kept / (query.offered / 2);
  };
  EXPECT_NEAR(keep_value(kTolerant), 0.3, 0.04);
  EXPECT_NEAR(keep_value(kByValue), 0.51, 0.06);  // The best 30% hold 1 - 0.7 * 0.7.
}

TEST(Shedder, ANarrowLinkIsSharedOutByBytes) {
  SimulatedWorker worker;
  worker.link_bytes_per_second = 1e6;
  const Query& slim = worker.Add(kTolerant, {.rate = 20'000, .other_cost = 1e-7, .bytes = 5});
  const Query& wide = worker.Add(kTolerant, {.rate = 20'000, .other_cost = 1e-7, .bytes = 150});
  worker.Run(4);
  worker.Run(10);
  EXPECT_GT(slim.share(), 0.95);
  EXPECT_NEAR(wide.share(), 0.27, 0.07);
  EXPECT_LT(wide.worst_delay, 1);
  worker.link_bytes_per_second = 1e7;
  worker.Run(2);
  worker.Run(1);
  EXPECT_EQ(wide.share(), 1);
}

TEST(Shedder, RowsProcessedAndRowsShedAddUpToRowsIn) {
  std::mt19937 random(11);
  SimulatedWorker worker;
  const std::array queries = {
      &worker.Add(kTolerant, Costly(0)), &worker.Add(kByValue, Costly(0)),
      &worker.Add(kByValue, {.reading_cost = 15e-6, .other_cost = 1e-6, .bytes = 20})};
  for (int phase = 0; phase < 20; ++phase) {
    for (Query* query : queries) query->rate = 1000 * static_cast<double>(random() % 60);
    worker.link_bytes_per_second = 1e5 * static_cast<double>(1 + (random() % 20));
    worker.Run(0.7);
  }
  for (const Query* query : queries) {
    EXPECT_GT(query->shed, 0);
    EXPECT_GT(query->processed, 0);
    EXPECT_EQ(query->processed + query->shed, query->rows_in);
  }
}

}  // namespace
}  // namespace nes::test
