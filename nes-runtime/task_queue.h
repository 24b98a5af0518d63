#pragma once

#include <condition_variable>
#include <cstddef>
#include <list>
#include <mutex>
#include <thread>

#include "absl/functional/any_invocable.h"

#include "nes-common/data/arena.h"
#include "nes-runtime/job_order.h"

namespace nes {

// What a job may use of the thread that it runs on.
struct Thread {
  // Its own, up to a long wait. Below the queue's thread count, or for a job with an Urgency
  // perhaps equal to that.
  size_t index = 0;
  Arena arena = Arena::ForScratch();  // Emptied after each job.
};

// The threads that do a worker's computing, for all of its queries. A thread that announces a
// long wait is replaced at once, so that a stalled sink holds up no other query.
//
// A task cannot be interrupted, and may take longer than another query's latency goal. So while all
// threads are busy, one more takes the pressing jobs of light queries, and the kernel makes room
// for it. Safe for concurrent use.
class TaskQueue {
 public:
  using Job = absl::AnyInvocable<void(Thread&)>;

  explicit TaskQueue(size_t thread_count);

  // Waits for all jobs, also for those that they post.
  ~TaskQueue();

  // Those without an urgency start in the order in which they were posted. See JobOrder.
  void Post(Job job);
  void Post(Job job, const Urgency& urgency);

  // For how long its regular threads have been without a job, all together.
  double MeasureIdleSeconds();

  size_t thread_count() const { return thread_count_; }

 private:
  using Threads = std::list<std::jthread>;

  using Lock = std::unique_lock<std::mutex>;

  void Work(size_t index, Threads::iterator self);

  // These need the lock. Those that wait return null once the queue closes.
  void AddThread(size_t index);
  Job AwaitJob(Lock& lock);
  Job AwaitPressingJob(Lock& lock);
  void CountIdleTime();

  const size_t thread_count_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::condition_variable pressed_;
  JobOrder<Job> jobs_;
  bool has_express_thread_ = false;
  size_t idle_threads_ = 0;
  double idle_seconds_ = 0;
  Instant idle_counted_ = SteadyNow();
  bool closing_ = false;
  // Last, so that they are joined first.
  Threads replaced_;  // They have ended, or are about to.
  Threads threads_;
};

// The number of cores that this process may run on.
size_t AvailableCores();

}  // namespace nes
