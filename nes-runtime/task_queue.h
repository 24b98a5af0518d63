#pragma once

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <list>
#include <mutex>
#include <thread>

#include "absl/functional/any_invocable.h"

#include "nes-common/data/arena.h"

namespace nes {

// What a job may use of the thread that it runs on.
struct Thread {
  size_t index = 0;                   // Below the queue's thread count. Its own, up to a long wait.
  Arena arena = Arena::ForScratch();  // Emptied after each job.
};

// The threads that do a worker's computing, for all of its queries. A thread that announces a
// long wait is replaced at once, so that a stalled sink holds up no other query. Safe for
// concurrent use.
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
  using Threads = std::list<std::jthread>;

  // Needs the lock.
  void AddThread(size_t index);
  void Work(size_t index, Threads::iterator self);

  const size_t thread_count_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Job> jobs_;
  bool closing_ = false;
  // Last, so that they are joined first.
  Threads replaced_;  // They have ended, or are about to.
  Threads threads_;
};

// The number of cores that this process may run on.
size_t AvailableCores();

}  // namespace nes
