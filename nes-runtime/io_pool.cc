#include "nes-runtime/io_pool.h"

#include <array>
#include <thread>

#include "boost/asio/executor_work_guard.hpp"
#include "boost/asio/io_context.hpp"

namespace nes {

struct IoPool::State {
  boost::asio::io_context context;
  std::array<std::jthread, 2> threads;
  // Keeps the threads running while there is nothing to wait for. Released before they are joined.
  boost::asio::executor_work_guard<boost::asio::io_context::executor_type> guard{
      context.get_executor()};
};

IoPool::IoPool() : state_(std::make_unique<State>()) {
  for (std::jthread& thread : state_->threads) {
    thread = std::jthread([&context = state_->context] { context.run(); });
  }
}

IoPool::~IoPool() = default;

boost::asio::io_context& IoPool::context() { return state_->context; }

}  // namespace nes
