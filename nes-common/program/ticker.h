#pragma once

#include <chrono>
#include <functional>
#include <thread>

namespace nes {

// A thread that calls `on_tick` at once, and then after each pause, until it is destroyed.
std::jthread StartTicker(std::chrono::milliseconds pause, std::function<void()> on_tick);

}  // namespace nes
