#include "nes-runtime/io_pool.h"

#include <array>
#include <mutex>
#include <optional>
#include <thread>
#include <utility>

#include "boost/asio/executor_work_guard.hpp"
#include "boost/asio/io_context.hpp"
#include "boost/asio/post.hpp"
#include "boost/asio/thread_pool.hpp"

namespace nes {

struct IoPool::State {
  boost::asio::io_context context;
  std::array<std::jthread, 2> threads;
  // Keeps the threads running while there is nothing to wait for. Released before they are joined.
  boost::asio::executor_work_guard<boost::asio::io_context::executor_type> guard{
      context.get_executor()};
  std::once_flag blocking_started;
  std::optional<boost::asio::thread_pool> blocking;
};

IoPool::IoPool() : state_(std::make_unique<State>()) {
  for (std::jthread& thread : state_->threads) {
    thread = std::jthread([&context = state_->context] { context.run(); });
  }
}

IoPool::~IoPool() = default;

boost::asio::io_context& IoPool::context() { return state_->context; }

void IoPool::RunBlocking(std::function<void()> action) {
  constexpr size_t kBlockingThreads = 4;
  std::call_once(state_->blocking_started, [&] { state_->blocking.emplace(kBlockingThreads); });
  boost::asio::post(*state_->blocking, std::move(action));
}

}  // namespace nes
