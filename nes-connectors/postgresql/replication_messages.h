// What a replication connection carries, with version 1 of the plugin pgoutput. A position is one
// in the server's log. Texts lie in the bytes that they were read from.
#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "absl/status/statusor.h"

#include "nes-connectors/database/database.h"

namespace nes {

namespace replication {

struct Keepalive {
  uint64_t position = 0;  // All before it has been sent.
  bool wants_answer = false;
};

struct Begin {
  uint64_t commit_position = 0;
};

struct Commit {
  uint64_t end_position = 0;
};

// Comes before a table's first row, and again when its columns change.
struct Relation {
  uint32_t table = 0;
  std::vector<absl::string_view> columns;
};

struct Insert {
  uint32_t table = 0;
  std::vector<Field> fields;
};

// The first is for any other.
using Event = std::variant<std::monostate, Keepalive, Begin, Commit, Relation, Insert>;

absl::StatusOr<Event> ReadEvent(absl::string_view bytes);

// Tells the server that nothing before `position` will be asked for again.
std::string WriteConfirmation(uint64_t position);

}  // namespace replication

}  // namespace nes
