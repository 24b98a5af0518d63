// What all live sources share: waiting on the I/O pool, gathering bytes, and back-pressure.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>

#include "absl/status/statusor.h"

#include "nes-runtime/input/source.h"

namespace nes {

// Where a live source's bytes come from. Calls do not overlap, and none may block. It is destroyed
// as soon as the source ends, which must cancel what it waits for.
class LiveInput {
 public:
  virtual ~LiveInput() = default;

  // Calls `on_ready` once, later and on the I/O pool, when Read may have something to tell. The
  // call is harmless after the input has gone.
  virtual void Await(std::function<void()> on_ready) = 0;

  // Appends what there is to the empty `bytes`, and stops soon after they have `room` bytes. These
  // are delivered even if it then fails. First called after an Await. After kRestart, reading goes
  // on once these bytes have been claimed.
  virtual absl::StatusOr<Ending> Read(size_t room, std::string& bytes) = 0;

  // Asked at the start, and after each Read.
  virtual Connection connection() const { return {}; }

  // See Source. The place is asked for like the connection.
  virtual Place place() const { return {}; }
  // NOLINTNEXTLINE(performance-unnecessary-value-param): overrides take it apart.
  virtual absl::Status Resume(Place /*place*/) { return absl::OkStatus(); }
  virtual void SetPollInterval(absl::Duration /*interval*/) {}
};

// Bytes are offered as soon as they arrive. What arrives while the workers are busy gathers into
// one block; when that is full, reading pauses, which holds the sender back.
std::unique_ptr<Source> MakeLiveSource(std::string name, std::unique_ptr<LiveInput> input,
                                       const ConnectorContext& context);

}  // namespace nes
