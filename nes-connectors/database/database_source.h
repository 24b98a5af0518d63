// Sources that read a database's table. Each has a thread of its own, since its calls block.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "absl/status/statusor.h"

#include "nes-connectors/database/database.h"
#include "nes-connectors/database/row_messages.h"
#include "nes-connectors/live/inbox.h"

namespace nes {

// What one source has to work with. It lasts from one connection to the next.
struct TableReading {
  Options options;
  std::vector<Name> columns;  // That its messages' payloads are to have.
  std::shared_ptr<Inbox> inbox;
  Place place;  // After the rows so far.
  std::stop_token stop;

  std::string gathered;

  absl::StatusOr<RowMessages> MatchTable(Database& database) const;

  // Hands over the gathered rows with the place.
  void Deliver(Receipt receipt = nullptr);

  // The same once they are many, and then waits for room.
  absl::Status DeliverIfFull();
};

// Reads over one connection until the input has run out, or an error. Unavailable brings about
// another.
using TableReader = std::function<absl::Status(Database& database, TableReading& reading)>;

// All rows once, or with a `rising_key` the inserted ones.
absl::Status QueryTable(Database& database, TableReading& reading);

std::unique_ptr<Source> MakeDatabaseSource(DatabaseOpener open, TableReader read,
                                           const Options& options, const ConnectorContext& context);

// These are for its registration.
std::vector<OptionDeclaration> DatabaseSourceOptions();
absl::StatusOr<std::vector<SourcePart>> ListTableParts(const Options& options,
                                                       const ConnectorContext& context);
absl::StatusOr<Schema> DescribeTable(const DatabaseOpener& open, const Options& options);

}  // namespace nes
