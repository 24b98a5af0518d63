#include "nes-connectors/postgresql/logical_decoding.h"

#include <algorithm>
#include <atomic>
#include <map>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/substitute.h"
#include "absl/time/clock.h"

#include "nes-common/status.h"
#include "nes-connectors/live/waiting.h"
#include "nes-connectors/postgresql/postgres_database.h"
#include "nes-connectors/postgresql/replication_messages.h"

namespace nes {
namespace {

// Well within the server's wal_sender_timeout.
constexpr absl::Duration kConfirmationInterval = absl::Seconds(1);

// Empty if there is no row.
absl::StatusOr<std::string> AskFor(Database& database, const std::string& sql,
                                   absl::Span<const Field> parameters) {
  std::string value;
  NES_RETURN_IF_ERROR(database.Query(sql, parameters, [&](absl::Span<const Field> row) {
    value = std::string(row[0].value_or(""));
    return absl::OkStatus();
  }));
  return value;
}

absl::Status CheckIsLogged(Database& database, const std::string& table_id,
                           const RowMessages& messages) {
  NES_ASSIGN_OR_RETURN(const std::string kind,
                       AskFor(database, "SELECT relkind FROM pg_class WHERE oid = $1", {table_id}));
  if (kind != "r" && kind != "p")
    return InvalidInput("Only a real table's inserts are in the log. Give a `rising_key`.");
  const auto check = [&](absl::Span<const Field> row) {
    if (std::ranges::count(messages.columns(), *row[0], &DatabaseColumn::name) == 0)
      return absl::OkStatus();
    return InvalidInput(
        "The log lacks the generated column `%s`. Declare the table without it, or give a "
        "`rising_key`.",
        *row[0]);
  };
  return database.Query(
      "SELECT attname FROM pg_attribute WHERE attrelid = $1 AND attgenerated <> ''", {table_id},
      check);
}

// Takes the stream of one connection. The server sends again whatever has not been confirmed, in
// whole transactions. So the place is the position of a commit, and how many rows of that have been
// taken.
class Decoder final : public TableStream {
 public:
  Decoder(std::unique_ptr<PostgresConnection> connection, uint32_t table, RowMessages messages,
          TableReading& reading)
      : connection_(std::move(connection)),
        table_(table),
        messages_(std::move(messages)),
        reading_(reading) {}

  std::optional<int> socket() const override { return connection_->socket(); }

  absl::StatusOr<std::optional<Wait>> Step() override {
    if (absl::Now() >= confirmation_due_) NES_RETURN_IF_ERROR(Confirm());
    const absl::Duration longest = confirmation_due_ - absl::Now();
    if (!reading_.inbox->has_room()) return Wait{.longest = longest, .for_room = true};
    NES_ASSIGN_OR_RETURN(const bool has_more, TakeEvents());
    if (!reading_.gathered.empty()) Deliver();
    return has_more ? Wait{} : Wait{.longest = longest, .for_input = true};
  }

 private:
  struct Safety {
    std::atomic<uint64_t> deliveries = 0;  // That have yet to be safe.
    std::atomic<uint64_t> position = 0;    // All rows before it are.
  };

  // Returns whether more may have arrived.
  absl::StatusOr<bool> TakeEvents() {
    for (size_t taken = 0; taken < TableReading::kDeliveryBytes;) {
      NES_ASSIGN_OR_RETURN(const std::string bytes, connection_->Receive());
      if (bytes.empty()) return false;
      NES_ASSIGN_OR_RETURN(const replication::Event event, replication::ReadEvent(bytes));
      NES_RETURN_IF_ERROR(std::visit([&](const auto& one) { return Take(one); }, event));
      taken += bytes.size();
    }
    return true;
  }

  static absl::Status Take(std::monostate /*other*/) { return absl::OkStatus(); }

  absl::Status Take(replication::Keepalive keepalive) {
    if (!commit_position_) passed_ = std::max(passed_, keepalive.position);
    return keepalive.wants_answer ? Confirm() : absl::OkStatus();
  }

  absl::Status Take(replication::Begin begin) {
    commit_position_ = static_cast<int64_t>(begin.commit_position);
    rows_ = 0;
    return absl::OkStatus();
  }

  absl::Status Take(replication::Commit commit) {
    commit_position_.reset();
    passed_ = std::max(passed_, commit.end_position);
    return absl::OkStatus();
  }

  absl::Status Take(const replication::Relation& relation) {
    if (relation.table != table_) return absl::OkStatus();
    positions_.clear();
    for (const DatabaseColumn& column : messages_.columns())
      positions_.push_back(std::ranges::find(relation.columns, column.name) -
                           relation.columns.begin());
    return absl::OkStatus();
  }

  absl::Status Take(const replication::Insert& insert) {
    if (insert.table != table_ || !commit_position_) return absl::OkStatus();
    std::vector<int64_t> place = {*commit_position_, ++rows_};
    if (place <= reading_.place.numbers) return absl::OkStatus();
    std::vector<Field> fields(messages_.columns().size());
    for (size_t column = 0; column < positions_.size(); ++column) {
      if (positions_[column] < insert.fields.size())
        fields[column] = insert.fields[positions_[column]];
    }
    messages_.Append(fields, {}, reading_.gathered);
    reading_.place.numbers = std::move(place);
    return absl::OkStatus();
  }

  void Deliver() {
    ++safety_->deliveries;
    reading_.Deliver([safety = safety_, position = passed_] {
      safety->position = position;
      --safety->deliveries;
    });
  }

  // Without rows of ours under way it confirms what other tables have written, or the log would
  // grow.
  absl::Status Confirm() {
    if (reading_.gathered.empty() && safety_->deliveries == 0) safety_->position = passed_;
    confirmation_due_ = absl::Now() + kConfirmationInterval;
    return connection_->Offer(replication::WriteConfirmation(safety_->position));
  }

  const std::unique_ptr<PostgresConnection> connection_;
  const uint32_t table_;
  const RowMessages messages_;
  TableReading& reading_;
  const std::shared_ptr<Safety> safety_ = std::make_shared<Safety>();
  std::vector<size_t> positions_;           // Of our columns among the table's.
  std::optional<int64_t> commit_position_;  // Nothing between transactions.
  int64_t rows_ = 0;
  uint64_t passed_ = 0;
  absl::Time confirmation_due_ = absl::Now();
};

struct Subscription {
  PostgresServer server;
  std::shared_ptr<Lease> lease;
  IoPool* io = nullptr;
  bool has_had_gap = false;

  std::string slot() const {
    return absl::StrCat("nes_", absl::Hex(lease->id(), absl::kZeroPad16));
  }

  absl::StatusOr<std::unique_ptr<TableStream>> operator()(Database& database,
                                                          TableReading& reading) {
    // Rows from the connection before must be safe before this one confirms anything.
    NES_RETURN_IF_ERROR(AwaitSafety(reading));
    NES_ASSIGN_OR_RETURN(RowMessages messages, reading.MatchTable(database));
    const std::string table = database.QuoteTable(reading.options.GetText(kTableName));
    NES_ASSIGN_OR_RETURN(const std::string table_id,
                         AskFor(database, "SELECT $1::regclass::oid", {table}));
    NES_RETURN_IF_ERROR(CheckIsLogged(database, table_id, messages));
    NES_ASSIGN_OR_RETURN(const std::string publication,
                         ProvidePublication(database, table, table_id));
    NES_ASSIGN_OR_RETURN(
        auto connection,
        PostgresConnection::Open(server, PostgresConnection::Purpose::kReplication, reading.stop));
    NES_RETURN_IF_ERROR(ProvideSlot(database, *connection, reading));
    NES_RETURN_IF_ERROR(connection->Run(absl::Substitute(
        "START_REPLICATION SLOT $0 LOGICAL 0/0 (proto_version '1', publication_names '$1')", slot(),
        absl::StrReplaceAll(database.Quote(publication), {{"'", "''"}}))));
    reading.inbox->Show(
        {.description =
             absl::StrCat("watching for inserts at ", database.address(), " by the slot ", slot(),
                          has_had_gap ? ", and has missed those while it had none" : "")});
    uint32_t id = 0;
    NES_CHECK(absl::SimpleAtoi(table_id, &id));
    return std::make_unique<Decoder>(std::move(connection), id, std::move(messages), reading);
  }

  static absl::Status AwaitSafety(TableReading& reading) {
    if (reading.place.empty()) return absl::OkStatus();
    const auto is_safe = std::make_shared<std::atomic<bool>>(false);
    reading.Deliver([is_safe] { *is_safe = true; });
    while (!*is_safe) NES_RETURN_IF_ERROR(Pause(absl::Milliseconds(10), reading.stop));
    return absl::OkStatus();
  }

  absl::StatusOr<std::string> ProvidePublication(Database& database, const std::string& table,
                                                 const std::string& table_id) const {
    NES_ASSIGN_OR_RETURN(const std::string level, AskFor(database, "SHOW wal_level", {}));
    if (level != "logical")
      return InvalidInput(
          "ISTREAM needs the server's wal_level to be logical. Set that and restart it, or give a "
          "`rising_key`.");
    const bool is_given = server.options.Has("publication");
    std::string name = is_given ? server.options.GetText("publication") : "nes_inserts_" + table_id;
    NES_ASSIGN_OR_RETURN(const std::string found,
                         AskFor(database,
                                "SELECT 1 FROM pg_publication_tables WHERE pubname = $1 AND "
                                "format('%I.%I', schemaname, tablename)::regclass = $2::regclass",
                                {name, table}));
    if (!found.empty()) return name;
    if (is_given)
      return InvalidInput(
          "There is no publication '%s' with that table. Create it, or leave out `publication`.",
          name);
    const absl::Status created =
        database
            .Execute(absl::Substitute("CREATE PUBLICATION $0 FOR TABLE $1 WITH (publish = "
                                      "'insert', publish_via_partition_root = true)",
                                      name, table),
                     {})
            .status();
    NES_RETURN_IF_ERROR(absl::IsAlreadyExists(created) ? absl::UnavailableError(created.message())
                                                       : created);
    return name;
  }

  absl::Status ProvideSlot(Database& database, PostgresConnection& connection,
                           TableReading& reading) {
    const std::string name = slot();
    const bool lasts = lease->outlasts_restarts();
    if (lasts)
      lease->AtEnd([io = io, server = server, name] {
        io->RunAside(std::bind_front(DropSlot, server, name));
      });
    NES_ASSIGN_OR_RETURN(
        const std::string found,
        AskFor(database, "SELECT 1 FROM pg_replication_slots WHERE slot_name = $1", {name}));
    if (!found.empty() && !lasts)
      return absl::UnavailableError("Its earlier connection has yet to end.");
    if (found.empty()) {
      NES_RETURN_IF_ERROR(
          connection.Run(absl::StrCat("CREATE_REPLICATION_SLOT ", name, lasts ? "" : " TEMPORARY",
                                      " LOGICAL pgoutput NOEXPORT_SNAPSHOT")));
      has_had_gap = !reading.place.empty();
    }
    if (found.empty() || reading.place.empty()) {
      reading.place.numbers = {0, 0};
      reading.Deliver();
    }
    return absl::OkStatus();
  }

  // The slot is in use until the server has noticed that its connection has closed.
  static void DropSlot(const PostgresServer& server, const std::string& slot) {
    constexpr int kAttempts = 20;
    for (int attempt = 0; attempt < kAttempts; ++attempt, absl::SleepFor(absl::Milliseconds(50))) {
      const absl::StatusOr<std::unique_ptr<Database>> database = OpenerFor(server)({});
      if (!database.ok()) return;
      if (!absl::IsUnavailable(
              (*database)->Execute("SELECT pg_drop_replication_slot($1)", {slot}).status()))
        return;
    }
  }
};

}  // namespace

TableReader DecodeInserts(PostgresServer server, const ConnectorContext& context) {
  return Subscription{std::move(server), context.lease, &context.io};
}

}  // namespace nes
