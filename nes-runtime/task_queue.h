#pragma once

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <mutex>
#include <thread>
#include <vector>

#include "absl/functional/any_invocable.h"

#include "nes-common/data/arena.h"

namespace nes {

// What a job may use of the thread that it runs on.
struct Thread {
  size_t index = 0;  // Below the queue's thread count.
  Arena arena;       // Emptied after each job.
};

// The threads that do a worker's computing, for all of its queries. Safe for concurrent use.
class TaskQueue {
 public:
  using Job = absl::AnyInvocable<void(Thread&)>;

  explicit TaskQueue(size_t thread_count);

  // Waits for all jobs, also for those that they post.
  ~TaskQueue();

  // Jobs start in the order in which they were posted.
  void Post(Job job);

  size_t thread_count() const { return thread_count_; }

 private:
  void Work(size_t index);

  const size_t thread_count_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Job> jobs_;
  bool closing_ = false;
  std::vector<std::jthread> threads_;  // Last, so that they are joined first.
};

// The number of cores that this process may run on.
size_t AvailableCores();

}  // namespace nes
