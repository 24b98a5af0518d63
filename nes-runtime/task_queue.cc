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
  pressed_.notify_all();
}

void TaskQueue::Post(Job job) {
  const std::scoped_lock lock(mutex_);
  jobs_.Add(std::move(job));
  changed_.notify_one();
}

void TaskQueue::Post(Job job, const Urgency& urgency) {
  const std::scoped_lock lock(mutex_);
  jobs_.Add(std::move(job), urgency);
  changed_.notify_one();
  if (closing_ || !urgency.is_light || !urgency.IsPressing(SteadyNow())) return;
  if (!std::exchange(has_express_thread_, true)) AddThread(thread_count_);
  if (idle_threads_ == 0) pressed_.notify_one();
}

double TaskQueue::MeasureIdleSeconds() {
  const std::scoped_lock lock(mutex_);
  CountIdleTime();
  return idle_seconds_;
}

void TaskQueue::CountIdleTime() {
  const Instant now = SteadyNow();
  idle_seconds_ +=
      static_cast<double>(idle_threads_) * SecondsBetween(std::exchange(idle_counted_, now), now);
}

TaskQueue::Job TaskQueue::AwaitJob(Lock& lock) {
  if (jobs_.empty()) {
    CountIdleTime();
    ++idle_threads_;
    changed_.wait(lock, [&] { return closing_ || !jobs_.empty(); });
    CountIdleTime();
    --idle_threads_;
  }
  if (jobs_.empty()) return nullptr;
  Job job = jobs_.Take(jobs_.has_urgencies() ? SteadyNow() : Instant());
  // Several may have come while it was waking up.
  if (jobs_.has_urgencies() && idle_threads_ == 0) pressed_.notify_one();
  return job;
}

TaskQueue::Job TaskQueue::AwaitPressingJob(Lock& lock) {
  for (; !closing_; pressed_.wait(lock)) {
    if (idle_threads_ > 0) continue;
    if (std::optional<Job> job = jobs_.TakePressing(SteadyNow(), /*only_light=*/true))
      return *std::move(job);
  }
  return nullptr;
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
    Job job = index < thread_count_ ? AwaitJob(lock) : AwaitPressingJob(lock);
    if (job == nullptr) return;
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
