#include "nes-connectors/database/database_sink.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/substitute.h"

#include "nes-common/ids.h"
#include "nes-common/simd/scan.h"
#include "nes-common/status.h"
#include "nes-connectors/live/waiting.h"

namespace nes {
namespace {

constexpr size_t kLargestBatch = size_t{4} << 20;
constexpr const char* kCursorTable = "nes_cursors";

std::string DefineTable(const Database& database, const WriteTarget& target) {
  const auto name_of = [&](size_t column) {
    const Name& name = target.schema[column].name;
    return database.Quote(name.quoted ? name.spelling : absl::AsciiStrToLower(name.spelling));
  };
  std::vector<std::string> parts;
  for (size_t column = 0; column < target.schema.size(); ++column) {
    const bool is_key = std::ranges::count(target.key, column) > 0;
    parts.push_back(
        absl::StrCat(name_of(column), " ", database.NameType(target.schema[column].type, is_key)));
  }
  const auto add_name = [&](std::string* text, size_t column) {
    *text += name_of(column);
  };
  if (!target.key.empty())
    parts.push_back(absl::StrCat("PRIMARY KEY (", absl::StrJoin(target.key, ", ", add_name), ")"));
  return absl::StrCat("CREATE TABLE ", target.table, " (", absl::StrJoin(parts, ", "), ")");
}

// Fills in the target's columns.
absl::Status ProvideTable(Database& database, bool may_create, WriteTarget& target) {
  absl::StatusOr<std::vector<DatabaseColumn>> columns = database.Describe(target.table);
  if (absl::IsNotFound(columns.status()) && may_create) {
    const absl::Status created = database.Execute(DefineTable(database, target), {}).status();
    // Another sink has been quicker.
    if (absl::IsAlreadyExists(created)) return absl::UnavailableError(created.message());
    NES_RETURN_IF_ERROR(created);
    columns = database.Describe(target.table);
  }
  NES_RETURN_IF_ERROR(columns.status());
  NES_ASSIGN_OR_RETURN(target.columns, MatchColumns(NamesOf(target.schema), *columns));
  return absl::OkStatus();
}

// How many rows one sink has written, as the database has it.
class Cursor {
 public:
  Cursor(Database& database, std::string sink) : database_(database), sink_(std::move(sink)) {}

  // `usual` serves for a sink that the database does not know.
  absl::StatusOr<uint64_t> Read(uint64_t usual) {
    WriteTarget table{.table = database_.Quote(kCursorTable),
                      .schema = {{{"sink"}, Type::kText}, {{"written"}, Type::kInt64}},
                      .key = {0}};
    NES_RETURN_IF_ERROR(WithContext(ProvideTable(database_, /*may_create=*/true, table),
                                    "For exactly_once it needs the table nes_cursors"));
    std::optional<uint64_t> found;
    NES_RETURN_IF_ERROR(database_.Query(
        Fill("SELECT $2 FROM $0 WHERE $1 = $3"), {sink_}, [&](absl::Span<const Field> row) {
          return absl::SimpleAtoi(row[0].value_or(""), &found.emplace())
                     ? absl::OkStatus()
                     : InvalidInput("nes_cursors is damaged.");
        }));
    if (found) return *found;
    const std::string written = absl::StrCat(usual);
    NES_RETURN_IF_ERROR(
        database_.Execute(Fill("INSERT INTO $0 ($1, $2) VALUES ($3, $4)"), {sink_, written})
            .status());
    return usual;
  }

  // A transaction of a process that has died may still be committed after its successor has read
  // the cursor. This then waits for it, and finds the cursor moved.
  absl::Status Advance(uint64_t from, uint64_t to) {
    const std::string before = absl::StrCat(from);
    const std::string after = absl::StrCat(to);
    NES_ASSIGN_OR_RETURN(const uint64_t changed,
                         database_.Execute(Fill("UPDATE $0 SET $2 = $3 WHERE $1 = $4 AND $2 = $5"),
                                           {after, sink_, before}));
    return changed == 1 ? absl::OkStatus() : absl::UnavailableError("Its cursor has moved.");
  }

  absl::Status Erase() {
    return database_.Execute(Fill("DELETE FROM $0 WHERE $1 = $3"), {sink_}).status();
  }

 private:
  std::string Fill(absl::string_view sql) const {
    return absl::Substitute(sql, database_.Quote(kCursorTable), database_.Quote("sink"),
                            database_.Quote("written"), database_.Parameter(1),
                            database_.Parameter(2), database_.Parameter(3));
  }

  Database& database_;
  const std::string sink_;
};

class DatabaseSink final : public Sink {
 public:
  DatabaseSink(DatabaseOpener open, Options options, const ConnectorContext& context)
      : open_(std::move(open)),
        options_(std::move(options)),
        has_cursor_(options_.GetBoolean("exactly_once")),
        show_(context.show),
        target_{.schema = context.schema,
                .key = FindListedColumns(options_, kTableKey, context.schema).value()} {}

  // One attempt, so that a wrong option shows at once.
  absl::Status Start(absl::string_view /*header*/, const std::stop_token& stop) override {
    id_ = absl::StrCat(absl::Hex(MakeUniqueNumber(), absl::kZeroPad16));
    const absl::Status connected = Connect(stop);
    return absl::IsUnavailable(connected) ? absl::OkStatus() : connected;
  }

  absl::Status Resume(absl::string_view /*header*/, const Place& place,
                      const std::stop_token& stop) override {
    id_ = place.bytes;
    delivered_ = Place(place).Pop();
    is_durable_ = true;
    const absl::Status connected = Connect(stop);
    return absl::IsUnavailable(connected) ? absl::OkStatus() : connected;
  }

  absl::Status Write(absl::string_view bytes, const std::stop_token& stop) override {
    absl::StrAppend(&batch_, bytes);
    return batch_.size() < kLargestBatch ? absl::OkStatus() : Flush(stop);
  }

  absl::Status Flush(const std::stop_token& stop) override {
    for (Backoff backoff; !batch_.empty();) {
      absl::Status status = database_ == nullptr ? Connect(stop) : absl::OkStatus();
      if (status.ok()) status = Note(WriteBatch());
      if (!absl::IsUnavailable(status)) return status;
      NES_RETURN_IF_ERROR(Pause(backoff.Next(), stop));
    }
    return absl::OkStatus();
  }

  // A durable query may be given its last rows again, so its cursor must stay.
  absl::Status Finish(const std::stop_token& /*stop*/) override {
    if (has_cursor_ && !is_durable_ && database_ != nullptr)
      Cursor(*database_, id_).Erase().IgnoreError();
    return absl::OkStatus();
  }

  absl::StatusOr<Place> Settle(const std::stop_token& /*stop*/) override {
    is_durable_ = true;
    return Place{.numbers = {static_cast<int64_t>(delivered_)}, .bytes = id_};
  }

  bool has_transactions() const override { return has_cursor_; }

 private:
  absl::Status Connect(const std::stop_token& stop) { return Note(Prepare(stop)); }

  absl::Status Prepare(const std::stop_token& stop) {
    NES_ASSIGN_OR_RETURN(database_, open_(stop));
    target_.table = database_->QuoteTable(options_.GetText(kTableName));
    NES_RETURN_IF_ERROR(ProvideTable(*database_, options_.GetBoolean("create"), target_));
    written_ = delivered_;
    if (has_cursor_) {
      NES_ASSIGN_OR_RETURN(written_, Cursor(*database_, id_).Read(delivered_));
    }
    show_({.description = "connected to " + database_->address()});
    return absl::OkStatus();
  }

  absl::Status Note(absl::Status status) {
    if (status.ok()) return status;
    database_.reset();
    const std::string subject =
        absl::StrCat("write to the table '", options_.GetText(kTableName), "'");
    if (absl::IsUnavailable(status))
      show_(Connection::Failing(absl::StrCat("cannot ", subject, ": ", status.message())));
    return WithContext(status, "Cannot " + subject);
  }

  absl::Status WriteBatch() {
    absl::string_view rows = batch_;
    const uint64_t end = delivered_ + CountBytes(rows, '\n');
    for (uint64_t row = delivered_; row < std::min(written_, end); ++row)
      rows.remove_prefix(rows.find('\n') + 1);
    if (!rows.empty()) {
      NES_RETURN_IF_ERROR(database_->Begin());
      if (has_cursor_) NES_RETURN_IF_ERROR(Cursor(*database_, id_).Advance(written_, end));
      NES_RETURN_IF_ERROR(database_->Write(target_, rows));
      NES_RETURN_IF_ERROR(database_->Commit());
      written_ = end;
    }
    delivered_ = end;
    batch_.clear();
    return absl::OkStatus();
  }

  const DatabaseOpener open_;
  const Options options_;
  const bool has_cursor_;
  const std::function<void(Connection)> show_;
  WriteTarget target_;
  std::string id_;
  bool is_durable_ = false;

  std::unique_ptr<Database> database_;  // Null while it is not connected.
  std::string batch_;
  uint64_t delivered_ = 0;  // The rows before the batch.
  uint64_t written_ = 0;    // Those that the database has. After a restart it may be ahead.
};

}  // namespace

std::unique_ptr<Sink> MakeDatabaseSink(DatabaseOpener open, const Options& options,
                                       const ConnectorContext& context) {
  return std::make_unique<DatabaseSink>(std::move(open), options, context);
}

std::vector<OptionDeclaration> DatabaseSinkOptions() {
  return {{.name = "create",
           .kind = OptionKind::kBoolean,
           .default_value = "true",
           .summary = "Create the table if it is missing."},
          {.name = "exactly_once",
           .kind = OptionKind::kBoolean,
           .default_value = "true",
           .summary = "FALSE: it needs no table `nes_cursors`, but a failure may double rows."}};
}

}  // namespace nes
