#include "nes-runtime/task_queue.h"

#include <sched.h>

#include <utility>

namespace nes {
namespace {

// More than an ordinary block needs. What an unusual one needed is given back.
constexpr size_t kKeptArenaBytes = size_t{16} << 20;

}  // namespace

TaskQueue::TaskQueue(size_t thread_count) : thread_count_(thread_count) {
  for (size_t index = 0; index < thread_count; ++index) {
    threads_.emplace_back([this, index] { Work(index); });
  }
}

TaskQueue::~TaskQueue() {
  const std::scoped_lock lock(mutex_);
  closing_ = true;
  changed_.notify_all();
}

void TaskQueue::Post(Job job) {
  const std::scoped_lock lock(mutex_);
  jobs_.push_back(std::move(job));
  changed_.notify_one();
}

void TaskQueue::Work(size_t index) {
  Thread thread{.index = index};
  while (true) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return closing_ || !jobs_.empty(); });
    if (jobs_.empty()) return;
    Job job = std::move(jobs_.front());
    jobs_.pop_front();
    lock.unlock();
    job(thread);
    thread.arena.Reset(kKeptArenaBytes);
  }
}

size_t AvailableCores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof(cores), &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

}  // namespace nes
