#include "nes-runtime/task_queue.h"

#include <sched.h>

#include <utility>

#include "nes-common/program/long_wait.h"

namespace nes {
namespace {

// More than an ordinary block needs. What an unusual one needed is given back.
constexpr size_t kKeptArenaBytes = size_t{16} << 20;

}  // namespace

TaskQueue::TaskQueue(size_t thread_count) : thread_count_(thread_count) {
  const std::scoped_lock lock(mutex_);
  for (size_t index = 0; index < thread_count; ++index) AddThread(index);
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

void TaskQueue::AddThread(size_t index) {
  replaced_.clear();
  const auto thread = threads_.emplace(threads_.end());
  *thread = std::jthread([this, index, thread] { Work(index, thread); });
}

void TaskQueue::Work(size_t index, Threads::iterator self) {
  Thread thread{.index = index};
  bool is_replaced = false;
  SetLongWaitHandler([&] {
    const std::scoped_lock lock(mutex_);
    if (!closing_ && !std::exchange(is_replaced, true)) AddThread(index);
  });
  while (true) {
    std::unique_lock lock(mutex_);
    if (is_replaced && !closing_) return replaced_.splice(replaced_.end(), threads_, self);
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
