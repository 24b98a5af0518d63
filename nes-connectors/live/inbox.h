// For a source that works by itself, and hands over what it has got.
#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "absl/status/status.h"

#include "nes-connectors/live/arrival_gauge.h"
#include "nes-runtime/input/source.h"

namespace nes {

struct Delivery {
  std::string bytes;  // Whole messages, or a whole document.
  bool is_document = false;
  std::optional<Place> place;  // After these. It is stored even without bytes.
  Receipt receipt;  // It may outlive the I/O pool, so it must own nothing that uses that.
};

// Deliveries gather here while the workers are busy. Safe for concurrent use. Its methods may run
// the source's readers, so the caller must hold no lock that a receipt takes.
class Inbox {
 public:
  explicit Inbox(size_t block_size) : block_size_(block_size), limit_(block_size) {}

  // Takes it even without room. After the end it is dropped.
  void Put(Delivery delivery);

  // Without room the producer should pause, which holds its peer back.
  bool has_room() const;

  // Calls `on_room` once, on any thread and perhaps at once. It must not block.
  void OnRoom(std::function<void()> on_room);

  void Show(Connection connection);

  // The input has run out, or `status` fails the query after the deliveries so far.
  void End(const absl::Status& status);

 private:
  friend class PushedSource;

  std::optional<Block> Claim();
  Block Gather();
  void Close(Ending ending, const absl::Status& status);

  const size_t block_size_;
  Wake wake_;

  mutable std::mutex mutex_;
  size_t limit_;  // For a block.
  std::deque<Delivery> deliveries_;
  std::deque<Instant> arrivals_;  // Of each.
  ArrivalGauge gauge_;
  size_t bytes_ = 0;
  std::vector<std::function<void()>> on_room_;
  Connection connection_{.is_up = false};
  Place place_;  // After what has been claimed.
  Ending ending_ = Ending::kMore;
  absl::Status error_;
};

// Begins to fill the inbox, from the place of an earlier delivery or else an empty one, and goes on
// until `stop` is requested. Neither this call nor what `stop` sets off may block or use the inbox.
using Producer =
    std::function<void(std::shared_ptr<Inbox> inbox, Place place, std::stop_token stop)>;

std::unique_ptr<Source> MakePushedSource(std::string name, Producer producer,
                                         const ConnectorContext& context, bool is_live = true);

}  // namespace nes
