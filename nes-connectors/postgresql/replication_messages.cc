#include "nes-connectors/postgresql/replication_messages.h"

#include "absl/time/clock.h"

namespace nes::replication {
namespace {

// Past the end it gives zeros and empty texts, and remembers that.
class Reader {
 public:
  explicit Reader(absl::string_view bytes) : bytes_(bytes) {}

  bool has_overrun() const { return has_overrun_; }

  absl::string_view TakeBytes(size_t size) {
    const absl::string_view taken = bytes_.substr(0, size);
    has_overrun_ = has_overrun_ || taken.size() < size;
    bytes_.remove_prefix(taken.size());
    return taken;
  }

  template <typename Number>
  Number Take() {
    uint64_t value = 0;
    for (const char byte : TakeBytes(sizeof(Number)))
      value = (value << 8) | static_cast<uint8_t>(byte);
    return static_cast<Number>(value);
  }

  absl::string_view TakeName() {
    const absl::string_view name = TakeBytes(bytes_.find('\0'));
    Take<char>();
    return name;
  }

 private:
  absl::string_view bytes_;
  bool has_overrun_ = false;
};

Relation ReadRelation(Reader& reader) {
  Relation relation{.table = reader.Take<uint32_t>()};
  reader.TakeName();    // Its schema,
  reader.TakeName();    // its name,
  reader.Take<char>();  // and its replica identity.
  relation.columns.resize(reader.Take<uint16_t>());
  for (absl::string_view& column : relation.columns) {
    reader.Take<char>();  // Its flags.
    column = reader.TakeName();
    reader.Take<uint64_t>();  // Its type and modifier.
  }
  return relation;
}

Insert ReadInsert(Reader& reader) {
  Insert insert{.table = reader.Take<uint32_t>()};
  reader.Take<char>();  // It says that a new row follows.
  insert.fields.resize(reader.Take<uint16_t>());
  for (Field& field : insert.fields) {
    if (reader.Take<char>() == 't') field = reader.TakeBytes(reader.Take<uint32_t>());
  }
  return insert;
}

Event ReadChange(Reader& reader) {
  switch (reader.Take<char>()) {
    case 'B':
      return Begin{reader.Take<uint64_t>()};
    case 'C':
      reader.TakeBytes(1 + sizeof(uint64_t));  // Its flags, and the commit's position.
      return Commit{reader.Take<uint64_t>()};
    case 'R':
      return ReadRelation(reader);
    case 'I':
      return ReadInsert(reader);
    default:
      return {};
  }
}

void AppendNumber(uint64_t number, std::string& bytes) {
  for (int shift = 56; shift >= 0; shift -= 8) bytes += static_cast<char>(number >> shift);
}

}  // namespace

absl::StatusOr<Event> ReadEvent(absl::string_view bytes) {
  Reader reader(bytes);
  Event event;
  if (const char kind = reader.Take<char>(); kind == 'k') {
    const auto position = reader.Take<uint64_t>();
    reader.Take<uint64_t>();  // The server's clock.
    event = Keepalive{position, reader.Take<char>() != 0};
  } else if (kind == 'w') {
    reader.TakeBytes(3 * sizeof(uint64_t));  // Two positions, and the clock.
    event = ReadChange(reader);
  }
  if (reader.has_overrun())
    return absl::DataLossError("The server has sent a message that is cut off.");
  return event;
}

std::string WriteConfirmation(uint64_t position) {
  constexpr int64_t kYear2000 = 946'684'800;
  std::string bytes = "r";
  for (int copy = 0; copy < 3; ++copy)
    AppendNumber(position, bytes);  // Written, flushed and applied.
  AppendNumber(absl::ToInt64Microseconds(absl::Now() - absl::FromUnixSeconds(kYear2000)), bytes);
  return bytes + '\0';
}

}  // namespace nes::replication
