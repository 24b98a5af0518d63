#include "nes-connectors/postgresql/postgres_database.h"

#include <algorithm>
#include <array>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/substitute.h"

#include "nes-common/status.h"
#include "nes-connectors/database/row_text.h"

namespace nes {
namespace {

struct KnownType {
  Oid id;
  Oid array_id;
  Type type;
  const char* name;
};

// The first of each of our types is the one that a new table gets.
constexpr auto kKnownTypes =
    std::to_array<KnownType>({{16, 1000, Type::kBoolean, "boolean"},
                              {21, 1005, Type::kInt16, "smallint"},
                              {23, 1007, Type::kInt32, "integer"},
                              {20, 1016, Type::kInt64, "bigint"},
                              {700, 1021, Type::kFloat32, "real"},
                              {701, 1022, Type::kFloat64, "double precision"},
                              {1700, 1231, Type::kFloat64, "numeric"},
                              {1184, 1185, Type::kTimestamp, "timestamptz"},
                              {1114, 1115, Type::kTimestamp, "timestamp"},
                              {1082, 1182, Type::kTimestamp, "date"},
                              {25, 1009, Type::kText, "text"},
                              {1043, 1015, Type::kText, "varchar"},
                              {3802, 3807, Type::kJson, "jsonb"},
                              {114, 199, Type::kJson, "json"}});
constexpr Oid kBytea = 17;

Type TypeWithId(Oid id) {
  for (const KnownType& known : kKnownTypes) {
    if (id == known.id) return known.type;
    if (id == known.array_id) return ArrayOf(known.type);
  }
  return Type::kText;
}

// From JSON's notation. Both have \" and \\, but PostgreSQL has no other escape.
std::string ToArrayLiteral(absl::string_view json) {
  std::string literal = "{";
  json = json.substr(1, json.size() - 2);
  for (size_t index = 0; index < json.size(); ++index) {
    if (json[index] != '\\') {
      literal += json[index];
      continue;
    }
    const absl::string_view escape = json.substr(index, json.substr(index, 2) == "\\u" ? 6 : 2);
    std::string character;
    if (!absl::CUnescape(escape, &character)) character = std::string(escape.substr(1));
    absl::StrAppend(&literal, "\\", character);
    index += escape.size() - 1;
  }
  return literal + "}";
}

// A bytea is read in this notation, so what has it already is left alone.
std::string ToByteaLiteral(const std::string& bytes) {
  const bool is_literal = absl::StartsWith(bytes, "\\x") && bytes.size() % 2 == 0 &&
                          std::all_of(bytes.begin() + 2, bytes.end(), absl::ascii_isxdigit);
  return is_literal ? bytes : "\\x" + absl::BytesToHexString(bytes);
}

bool NeedsRewriting(const DatabaseColumn& column) {
  return column.is_binary || IsArray(column.type);
}

std::string Rewrite(const WriteTarget& target, absl::string_view rows) {
  std::string rewritten;
  while (!rows.empty()) {
    RowFields values = TakeRow(rows);
    for (size_t column = 0; column < std::min(values.size(), target.columns.size()); ++column) {
      std::optional<std::string>& value = values[column];
      if (!value) continue;
      if (IsArray(target.columns[column].type) && IsArray(target.schema[column].type))
        value = ToArrayLiteral(*value);
      value = target.columns[column].is_binary ? ToByteaLiteral(*value) : CleanText(*value);
    }
    AppendRow(values, rewritten);
  }
  return rewritten;
}

class PostgresDatabase final : public Database {
 public:
  explicit PostgresDatabase(std::unique_ptr<PostgresConnection> connection)
      : connection_(std::move(connection)) {}

  std::string address() const override { return connection_->address(); }
  std::string Parameter(size_t number) const override { return absl::StrCat("$", number); }
  absl::Status Begin() override { return connection_->Run("BEGIN"); }
  absl::Status Commit() override { return connection_->Run("COMMIT"); }

  std::string Quote(absl::string_view name) const override {
    return absl::StrCat("\"", absl::StrReplaceAll(CleanText(name), {{"\"", "\"\""}}), "\"");
  }

  std::string NameType(Type type, bool is_key) const override {
    if (IsArray(type))
      return ElementOf(type) == Type::kJson ? "jsonb" : NameType(ElementOf(type), is_key) + "[]";
    if (type == Type::kInt8 || type == Type::kUInt8) return "smallint";
    if (type == Type::kUInt16) return "integer";
    if (type == Type::kUInt32) return "bigint";
    if (type == Type::kUInt64) return "numeric(20)";
    if (type == Type::kInterval) return "interval";
    const auto* const known = std::ranges::find(kKnownTypes, type, &KnownType::type);
    return known == kKnownTypes.end() ? "text" : known->name;
  }

  absl::StatusOr<uint64_t> Execute(const std::string& sql,
                                   absl::Span<const Field> parameters) override {
    uint64_t changed = 0;
    NES_RETURN_IF_ERROR(connection_->Run(sql, parameters, [&](PGresult* result) {
      if (!absl::SimpleAtoi(library_.PQcmdTuples(result), &changed)) changed = 0;
      return absl::OkStatus();
    }));
    return changed;
  }

  absl::Status Query(const std::string& sql, absl::Span<const Field> parameters,
                     RowConsumer consume) override {
    return connection_->Run(sql, parameters,
                            [&](PGresult* result) { return PassRow(result, consume); });
  }

  absl::Status Ask(const std::string& sql, absl::Span<const Field> parameters) override {
    return connection_->Ask(sql, parameters);
  }

  absl::StatusOr<Arrival> TakeNextRow(RowConsumer consume) override {
    return connection_->TakeNextResult([&](PGresult* result) { return PassRow(result, consume); });
  }

  std::optional<int> socket() const override { return connection_->socket(); }

  // From the catalog, which needs no right to read the table.
  absl::StatusOr<std::vector<DatabaseColumn>> Describe(const std::string& quoted_table) override {
    std::vector<DatabaseColumn> columns;
    NES_RETURN_IF_ERROR(
        Query("SELECT attname, atttypid FROM pg_attribute WHERE attrelid = $1::regclass AND attnum "
              "> 0 AND NOT attisdropped "
              "ORDER BY attnum",
              {quoted_table}, [&](absl::Span<const Field> row) {
                Oid type = 0;
                if (!absl::SimpleAtoi(*row[1], &type)) type = 0;
                columns.push_back({std::string(*row[0]), TypeWithId(type), type == kBytea});
                return absl::OkStatus();
              }));
    return columns;
  }

  absl::Status Write(const WriteTarget& target, absl::string_view rows) override {
    std::string rewritten;
    if (std::ranges::any_of(target.columns, NeedsRewriting) || !IsCleanText(rows))
      rows = rewritten = Rewrite(target, rows);
    const std::string columns = ListColumns(target.columns);
    if (target.key.empty()) return Copy(target.table, columns, rows);

    // COPY cannot replace rows, so they go by way of a table that only this connection sees.
    if (!std::exchange(has_staging_table_, true)) {
      NES_RETURN_IF_ERROR(connection_->Run(
          absl::Substitute("CREATE TEMPORARY TABLE nes_staging ON COMMIT DELETE ROWS AS SELECT $0 "
                           "FROM $1 WITH NO DATA;"
                           "ALTER TABLE pg_temp.nes_staging ADD nes_order bigserial",
                           columns, target.table)));
    }
    NES_RETURN_IF_ERROR(Copy("pg_temp.nes_staging", columns, rows));
    return connection_->Run(WriteUpsert(target));
  }

 private:
  absl::Status PassRow(PGresult* result, RowConsumer consume) {
    if (library_.PQntuples(result) == 0) return absl::OkStatus();
    fields_.assign(library_.PQnfields(result), std::nullopt);
    for (int column = 0; column < std::ssize(fields_); ++column) {
      if (library_.PQgetisnull(result, 0, column) == 0)
        fields_[column] = library_.PQgetvalue(result, 0, column);
    }
    return consume(fields_);
  }

  absl::Status Copy(const std::string& table, const std::string& columns, absl::string_view rows) {
    NES_RETURN_IF_ERROR(
        connection_->Run(absl::StrCat("COPY ", table, " (", columns, ") FROM STDIN")));
    NES_RETURN_IF_ERROR(connection_->Send(rows));
    return connection_->EndSending();
  }

  // One statement may change a row only once, so of each key's rows it takes the last.
  std::string WriteUpsert(const WriteTarget& target) const {
    std::vector<DatabaseColumn> key;
    key.reserve(target.key.size());
    for (const size_t column : target.key) key.push_back(target.columns[column]);
    const auto assign = [&](std::string* text, const DatabaseColumn& column) {
      absl::StrAppend(text, Quote(column.name), " = EXCLUDED.", Quote(column.name));
    };
    return absl::Substitute(
        "INSERT INTO $0 ($1) SELECT DISTINCT ON ($2) $1 FROM pg_temp.nes_staging ORDER BY $2, "
        "nes_order DESC "
        "ON CONFLICT ($2) DO UPDATE SET $3",
        target.table, ListColumns(target.columns), ListColumns(key),
        absl::StrJoin(target.columns, ", ", assign));
  }

  const Libpq& library_ = Libpq::Get();
  const std::unique_ptr<PostgresConnection> connection_;
  std::vector<Field> fields_;
  bool has_staging_table_ = false;
};

}  // namespace

DatabaseOpener OpenerFor(PostgresServer server) {
  return [server = std::move(server)](
             const std::stop_token& stop) -> absl::StatusOr<std::unique_ptr<Database>> {
    NES_ASSIGN_OR_RETURN(auto connection, PostgresConnection::Open(
                                              server, PostgresConnection::Purpose::kQueries, stop));
    return std::make_unique<PostgresDatabase>(std::move(connection));
  };
}

}  // namespace nes
