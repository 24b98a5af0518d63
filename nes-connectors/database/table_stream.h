#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "absl/status/statusor.h"

#include "nes-connectors/database/database.h"
#include "nes-connectors/database/row_messages.h"
#include "nes-connectors/live/inbox.h"

namespace nes {

// What one source has to work with. It lasts from one connection to the next.
struct TableReading {
  static constexpr size_t kDeliveryBytes = size_t{64} << 10;

  Options options;
  std::vector<Name> columns;  // That its messages' payloads are to have.
  std::shared_ptr<Inbox> inbox;
  Place place;  // After the rows so far.
  std::stop_token stop;

  std::string gathered;

  absl::StatusOr<RowMessages> MatchTable(Database& database) const;

  // Hands over the gathered rows with the place.
  void Deliver(Receipt receipt = nullptr);
};

// A table's rows over one connection, read in short steps.
class TableStream {
 public:
  // When the next step is due: at the first of these, or sooner.
  struct Wait {
    absl::Duration longest;
    bool for_input = false;  // On the socket.
    bool for_room = false;   // In the inbox.
  };

  virtual ~TableStream() = default;

  // Without one its steps may block. With one they must not, and run on the I/O pool.
  virtual std::optional<int> socket() const = 0;

  // Delivers what has arrived. Returns nothing once the input has run out. Unavailable brings about
  // another connection.
  virtual absl::StatusOr<std::optional<Wait>> Step() = 0;
};

// Sets a stream up on a new connection, and may block. Both arguments outlive the stream.
using TableReader = std::function<absl::StatusOr<std::unique_ptr<TableStream>>(
    Database& database, TableReading& reading)>;

// Connects, reads, and connects again, until the input has run out or a stop is requested.
void KeepReading(DatabaseOpener open, TableReader read, TableReading reading, IoPool& io);

}  // namespace nes
