#include "nes-runtime/job_order.h"

#include <algorithm>
#include <future>
#include <string>

#include "gtest/gtest.h"

#include "nes-runtime/task_queue.h"

namespace nes {
namespace {

Instant At(double seconds) { return SecondsAfter(Instant(), seconds); }

Urgency DueAt(double seconds) {
  return {.pressing_from = At(seconds - 1), .due = At(seconds), .lost_at = At(seconds + 1)};
}

std::string TakeAll(JobOrder<char>& jobs, Instant now) {
  std::string order;
  while (!jobs.empty()) order += jobs.Take(now);
  return order;
}

TEST(JobOrder, PlainJobsKeepTheirOrder) {
  JobOrder<char> jobs;
  for (const char job : {'a', 'b', 'c'}) jobs.Add(job);
  EXPECT_FALSE(jobs.has_urgencies());
  EXPECT_EQ(TakeAll(jobs, Instant()), "abc");
}

TEST(JobOrder, OnlyWorkWhoseUtilityIsAboutToFallJumpsTheQueue) {
  JobOrder<char> jobs;
  jobs.Add('p');
  jobs.Add('l', DueAt(5));   // It has nothing left to lose.
  jobs.Add('f', DueAt(20));  // It has time.
  jobs.Add('b', DueAt(10.5));
  jobs.Add('a', DueAt(9.5));
  EXPECT_EQ(TakeAll(jobs, At(10)), "abplf");
}

TEST(JobOrder, EndlessPressingWorkStarvesNobody) {
  JobOrder<char> jobs;
  jobs.Add('p');
  jobs.Add('q', {.priority = 0.01});
  jobs.Add('!', DueAt(10));
  std::string order;
  for (int turn = 0; turn < 1000; ++turn) {
    order += jobs.Take(At(10));
    if (order.back() == '!') jobs.Add('!', DueAt(10));
    if (order.back() == 'p') jobs.Add('p');
  }
  EXPECT_EQ(order.substr(0, 8), "!!!p!!!p");
  EXPECT_EQ(std::ranges::count(order, 'q'), 1);
}

TEST(JobOrder, BusyQueriesGetTurnsAsTheirPrioritiesSay) {
  JobOrder<char> jobs;
  jobs.Add('1');
  jobs.Add('4', {.priority = 4});
  std::string order;
  for (int turn = 0; turn < 1000; ++turn) {
    order += jobs.Take(Instant());
    if (order.back() == '1') jobs.Add('1');
    if (order.back() == '4') jobs.Add('4', {.priority = 4});
  }
  EXPECT_NEAR(std::ranges::count(order, '1'), 200, 1);
}

TEST(TaskQueue, ALongTaskHoldsUpNoPressingOneOfALightQuery) {
  std::promise<void> long_one_runs;
  std::promise<size_t> pressing_one_ran;
  const std::shared_future<size_t> index = pressing_one_ran.get_future();
  TaskQueue queue(1);
  queue.Post([&](Thread& /*thread*/) {
    long_one_runs.set_value();
    index.wait();
  });
  long_one_runs.get_future().wait();
  queue.Post([&](Thread& thread) { pressing_one_ran.set_value(thread.index); },
             {.pressing_from = Instant(), .due = Instant(), .is_light = true});
  EXPECT_EQ(index.get(), 1);
}

}  // namespace
}  // namespace nes
