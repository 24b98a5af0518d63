// Live input that has to be asked for: a sensor's file, a register, a web page.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "absl/time/time.h"

#include "nes-connectors/live/live_source.h"

namespace nes {

inline constexpr size_t kLargestSample = size_t{16} << 20;

// Starts to take a sample, and does not block. It calls `on_taken` once, later and on any thread.
// That call is harmless after the input has gone.
using Sampler = std::function<void(std::function<void(absl::StatusOr<std::string>)> on_taken)>;

// Takes a sample at once, and then one each interval, but never two at a time and none while it is
// held back. Each is a stream of its own. One that fails is left out, and shows in the connection.
std::unique_ptr<LiveInput> Poll(Sampler sampler, absl::Duration interval, IoPool& io);

}  // namespace nes
