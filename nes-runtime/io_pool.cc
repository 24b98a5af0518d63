#include "nes-runtime/io_pool.h"

#include <array>
#include <future>
#include <list>
#include <mutex>
#include <optional>
#include <thread>
#include <utility>

#include "boost/asio/executor_work_guard.hpp"
#include "boost/asio/io_context.hpp"
#include "boost/asio/post.hpp"
#include "boost/asio/thread_pool.hpp"

namespace nes {

namespace {

constexpr size_t kBlockingThreads = 4;

}  // namespace

struct IoPool::State {
  boost::asio::io_context context;
  std::array<std::jthread, 2> threads;

  // Keeps the threads running while there is nothing to wait for.
  boost::asio::executor_work_guard<boost::asio::io_context::executor_type> guard{
      context.get_executor()};

  std::once_flag blocking_started;
  std::optional<boost::asio::thread_pool> blocking;

  std::mutex mutex;
  std::list<std::future<void>> asides;
};

IoPool::IoPool() : state_(std::make_unique<State>()) {
  for (std::jthread& thread : state_->threads) {
    thread = std::jthread([&context = state_->context] { context.run(); });
  }
}

// Work on the other threads counts as the context's, so this waits for all that one hands to
// another.
IoPool::~IoPool() {
  state_->guard.reset();
  for (std::jthread& thread : state_->threads) thread.join();
}

boost::asio::io_context& IoPool::context() { return state_->context; }

std::function<void()> IoPool::CountAsWork(std::function<void()> action) {
  return
      [work = boost::asio::make_work_guard(state_->context), action = std::move(action)]() mutable {
        std::exchange(action, nullptr)();
        work.reset();
      };
}

void IoPool::RunBlocking(std::function<void()> action) {
  std::call_once(state_->blocking_started, [&] { state_->blocking.emplace(kBlockingThreads); });
  boost::asio::post(*state_->blocking, CountAsWork(std::move(action)));
}

void IoPool::RunAside(std::function<void()> action) {
  const std::scoped_lock lock(state_->mutex);
  state_->asides.remove_if([](const std::future<void>& aside) {
    return aside.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
  });
  state_->asides.push_back(std::async(std::launch::async, CountAsWork(std::move(action))));
}

}  // namespace nes
