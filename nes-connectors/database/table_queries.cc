#include "nes-connectors/database/table_queries.h"

#include "absl/strings/str_cat.h"

#include "nes-common/status.h"
#include "nes-connectors/database/table_options.h"

namespace nes {
namespace {

// A stream of the answers to queries.
class AnswerStream : public TableStream {
 public:
  AnswerStream(Database& database, RowMessages messages, TableReading& reading)
      : database_(database), messages_(std::move(messages)), reading_(reading) {}

  std::optional<int> socket() const final { return database_.socket(); }

 protected:
  // Returns nothing once the answer is complete.
  absl::StatusOr<std::optional<Wait>> TakeAnswer(Database::RowConsumer consume) {
    constexpr absl::Duration kLongest = absl::Seconds(1);
    if (!reading_.inbox->has_room()) return Wait{.longest = kLongest, .for_room = true};
    Arrival arrival = Arrival::kRow;
    while (arrival == Arrival::kRow && reading_.gathered.size() < TableReading::kDeliveryBytes) {
      NES_ASSIGN_OR_RETURN(arrival, database_.TakeNextRow(consume));
    }
    if (!reading_.gathered.empty()) reading_.Deliver();
    if (arrival == Arrival::kEnd) return std::nullopt;
    return arrival == Arrival::kRow ? Wait{} : Wait{.longest = kLongest, .for_input = true};
  }

  Database& database_;
  const RowMessages messages_;
  TableReading& reading_;
};

class WholeTable final : public AnswerStream {
 public:
  using AnswerStream::AnswerStream;

  absl::Status Begin(const std::string& table) {
    if (!reading_.place.empty())
      return absl::AbortedError(
          "Reading it has broken off, and cannot go on from the middle. Submit the query again.");
    return database_.Ask(
        absl::StrCat("SELECT ", database_.ListColumns(messages_.columns()), " FROM ", table), {});
  }

  absl::StatusOr<std::optional<Wait>> Step() override {
    return TakeAnswer([&](absl::Span<const Field> row) {
      reading_.place.numbers = {1};
      messages_.Append(row, {}, reading_.gathered);
      return absl::OkStatus();
    });
  }
};

// The place has the last key as its bytes, and as its number whether there is one.
class RisingKey final : public AnswerStream {
 public:
  using AnswerStream::AnswerStream;

  absl::Status Begin(const std::string& table) {
    NES_ASSIGN_OR_RETURN(const std::vector<DatabaseColumn> all, database_.Describe(table));
    NES_ASSIGN_OR_RETURN(const std::vector<DatabaseColumn> rising,
                         MatchColumns({Name{reading_.options.GetText("rising_key")}}, all));
    if (has_cursor_ && !IsInteger(rising[0].type))
      return InvalidInput("For a cursor, `rising_key` must be an integer column.");
    table_ = table;
    // With the table before it, since it may be in the list twice.
    key_ = absl::StrCat(table, ".", database_.ListColumns(rising));
    if (reading_.place.empty()) NES_RETURN_IF_ERROR(FindBeginning());
    reading_.inbox->Show({.description = "watching for inserts at " + database_.address()});
    return absl::OkStatus();
  }

  absl::StatusOr<std::optional<Wait>> Step() override {
    if (!std::exchange(is_asking_, true)) NES_RETURN_IF_ERROR(AskForGreater());
    const auto take = [&](absl::Span<const Field> row) {
      MoveTo(row.back());
      const absl::string_view cursor = reading_.place.bytes;
      messages_.Append(row, {&cursor, has_cursor_ ? 1U : 0U}, reading_.gathered);
      return absl::OkStatus();
    };
    NES_ASSIGN_OR_RETURN(const std::optional<Wait> wait, TakeAnswer(take));
    if (wait) return wait;
    is_asking_ = false;
    return Wait{std::max(reading_.options.GetDuration("check_interval"), absl::Milliseconds(1))};
  }

 private:
  void MoveTo(Field key) {
    reading_.place = {.numbers = {key ? 1 : 0}, .bytes = std::string(key.value_or(""))};
  }

  absl::Status FindBeginning() {
    if (reading_.options.Has(kAfterCursor)) {
      MoveTo(reading_.options.GetText(kAfterCursor));
      return absl::OkStatus();
    }
    NES_RETURN_IF_ERROR(database_.Query(absl::StrCat("SELECT MAX(", key_, ") FROM ", table_), {},
                                        [&](absl::Span<const Field> row) {
                                          MoveTo(row[0]);
                                          return absl::OkStatus();
                                        }));
    reading_.Deliver();
    return absl::OkStatus();
  }

  absl::Status AskForGreater() {
    const std::vector<Field> bound(reading_.place.numbers[0], reading_.place.bytes);
    const std::string condition = bound.empty() ? " IS NOT NULL" : " > " + database_.Parameter(1);
    return database_.Ask(
        absl::StrCat("SELECT ", database_.ListColumns(messages_.columns()), ", ", key_, " FROM ",
                     table_, " WHERE ", key_, condition, " ORDER BY ", key_),
        bound);
  }

  const bool has_cursor_ = reading_.options.Has(kCursorColumn);
  std::string table_;
  std::string key_;
  bool is_asking_ = false;
};

template <typename Stream>
absl::StatusOr<std::unique_ptr<TableStream>> BeginStream(Database& database,
                                                         TableReading& reading) {
  NES_ASSIGN_OR_RETURN(RowMessages messages, reading.MatchTable(database));
  auto stream = std::make_unique<Stream>(database, std::move(messages), reading);
  NES_RETURN_IF_ERROR(stream->Begin(database.QuoteTable(reading.options.GetText(kTableName))));
  return stream;
}

}  // namespace

absl::StatusOr<std::unique_ptr<TableStream>> QueryTable(Database& database, TableReading& reading) {
  return ReadsInserts(reading.options) ? BeginStream<RisingKey>(database, reading)
                                       : BeginStream<WholeTable>(database, reading);
}

}  // namespace nes
