// What the table connectors need of a kind of database.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"

#include "nes-common/data/schema.h"

namespace nes {

// A value as text, or NULL.
using Field = std::optional<absl::string_view>;

struct DatabaseColumn {
  std::string name;
  Type type = Type::kText;  // The nearest of ours.
  bool is_binary = false;
};

// Where rows are to be written.
struct WriteTarget {
  std::string table;                    // Quoted.
  std::vector<DatabaseColumn> columns;  // One for each of the rows' columns.
  Schema schema;                        // Of the rows.
  std::vector<size_t> key;  // If there is one, a row replaces the one that has the same.
};

enum class Arrival : uint8_t { kRow, kNothingYet, kEnd };

// One connection. Its calls block, and give up soon after the stop that it was opened with. An
// error is Unavailable if a new connection might cure it. After any but NotFound it must not be
// used again, and its transaction has been rolled back unless it was being committed.
class Database {
 public:
  using RowConsumer = absl::FunctionRef<absl::Status(absl::Span<const Field>)>;

  virtual ~Database() = default;

  // For messages. It has no secret.
  virtual std::string address() const = 0;

  // These three give pieces of SQL. Parameters count from 1.
  virtual std::string Quote(absl::string_view name) const = 0;
  virtual std::string Parameter(size_t number) const = 0;
  virtual std::string NameType(Type type, bool is_key) const = 0;

  // Returns how many rows it has changed.
  virtual absl::StatusOr<uint64_t> Execute(const std::string& sql,
                                           absl::Span<const Field> parameters) = 0;

  // Passes on each row as it arrives.
  virtual absl::Status Query(const std::string& sql, absl::Span<const Field> parameters,
                             RowConsumer consume) = 0;

  // The same a row at a time. With a socket neither call blocks, and that becomes readable when
  // more arrives. REQUIRES: no other call is made until the answer has ended.
  virtual absl::Status Ask(const std::string& sql, absl::Span<const Field> parameters) = 0;
  virtual absl::StatusOr<Arrival> TakeNextRow(RowConsumer consume) = 0;
  virtual std::optional<int> socket() const = 0;

  // NotFound if there is no such table. REQUIRES: it is in no transaction.
  virtual absl::StatusOr<std::vector<DatabaseColumn>> Describe(const std::string& quoted_table) = 0;

  virtual absl::Status Begin() = 0;
  virtual absl::Status Commit() = 0;

  // `rows` are as row_text.h has them. REQUIRES: it is in a transaction, and the target is the same
  // in each call.
  virtual absl::Status Write(const WriteTarget& target, absl::string_view rows) = 0;

  // The first dot separates a schema from the table.
  std::string QuoteTable(absl::string_view name) const;

  // "a", "b"
  std::string ListColumns(absl::Span<const DatabaseColumn> columns) const;
};

// Safe to call from any thread.
using DatabaseOpener =
    std::function<absl::StatusOr<std::unique_ptr<Database>>(const std::stop_token& stop)>;

// The column of `table` for each of `names`.
absl::StatusOr<std::vector<DatabaseColumn>> MatchColumns(absl::Span<const Name> names,
                                                         absl::Span<const DatabaseColumn> table);

// Names that are plain in lower case are not marked as quoted.
Schema ToSchema(absl::Span<const DatabaseColumn> columns);

}  // namespace nes
