#include "nes-connectors/odbc/odbc_handle.h"

#include <algorithm>
#include <array>
#include <bit>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"

#include "nes-common/status.h"

namespace nes {
namespace {

constexpr size_t kLongestValue = size_t{16} << 20;
constexpr uintptr_t kStatementSeconds = 30;

// SQLite's driver has one state for all its errors, so their texts count too.
absl::StatusCode CodeOf(absl::string_view state, absl::string_view text) {
  if (absl::StartsWith(state, "08") || absl::StartsWith(state, "40") ||
      absl::StartsWith(state, "HYT") || absl::StrContains(text, "is locked"))
    return absl::StatusCode::kUnavailable;
  if (state == "42S02" || state == "42P01" || absl::StrContains(text, "no such table"))
    return absl::StatusCode::kNotFound;
  if (state == "42S01" || absl::StrContains(text, "already exists"))
    return absl::StatusCode::kAlreadyExists;
  if (absl::StartsWith(state, "28")) return absl::StatusCode::kUnauthenticated;
  if (absl::StartsWith(state, "IM") || absl::StrContains(text, "[Driver Manager]"))
    return absl::StatusCode::kFailedPrecondition;
  return absl::StatusCode::kInvalidArgument;
}

DatabaseColumn ColumnOfType(std::string name, SQLSMALLINT type) {
  const auto is_any = [type](std::initializer_list<int> types) {
    return std::ranges::count(types, type) > 0;
  };
  DatabaseColumn column{.name = std::move(name),
                        .is_binary = is_any({SQL_BINARY, SQL_VARBINARY, SQL_LONGVARBINARY})};
  if (type == SQL_BIT) column.type = Type::kBoolean;
  if (is_any({SQL_TINYINT, SQL_SMALLINT, SQL_INTEGER, SQL_BIGINT})) column.type = Type::kInt64;
  if (is_any({SQL_REAL, SQL_FLOAT, SQL_DOUBLE, SQL_DECIMAL, SQL_NUMERIC}))
    column.type = Type::kFloat64;
  if (is_any({SQL_TYPE_TIMESTAMP, SQL_TYPE_DATE, SQL_TIMESTAMP, SQL_DATE}))
    column.type = Type::kTimestamp;
  return column;
}

}  // namespace

SQLPOINTER ToOdbc(uintptr_t number) { return std::bit_cast<SQLPOINTER>(number); }
SQLCHAR* ToOdbc(std::string& text) { return reinterpret_cast<SQLCHAR*>(text.data()); }

// A failure leaves it null, which the next call reports.
OdbcHandle::OdbcHandle(SQLSMALLINT kind, const OdbcHandle* parent) : kind_(kind) {
  const Libodbc& library = Libodbc::Get();
  library.SQLAllocHandle(kind, parent == nullptr ? nullptr : parent->get(), &handle_);
  if (kind == SQL_HANDLE_ENV)
    library.SQLSetEnvAttr(handle_, SQL_ATTR_ODBC_VERSION, ToOdbc(SQL_OV_ODBC3), 0);
}

OdbcHandle::~OdbcHandle() { Libodbc::Get().SQLFreeHandle(kind_, handle_); }

absl::Status OdbcHandle::Check(SQLRETURN code) const {
  if (SQL_SUCCEEDED(code) || code == SQL_NO_DATA) return absl::OkStatus();
  std::string state(SQL_SQLSTATE_SIZE + 1, '\0');
  std::string text(SQL_MAX_MESSAGE_LENGTH, '\0');
  SQLINTEGER native = 0;
  SQLSMALLINT size = 0;
  const SQLRETURN found =
      Libodbc::Get().SQLGetDiagRec(kind_, handle_, 1, ToOdbc(state), &native, ToOdbc(text),
                                   static_cast<SQLSMALLINT>(text.size()), &size);
  if (!SQL_SUCCEEDED(found))
    return absl::UnavailableError("The driver has failed without a reason.");
  state.pop_back();
  text.resize(text.find('\0'));
  return {CodeOf(state, text), absl::StrCat(absl::StripSuffix(text, "."), ".")};
}

absl::StatusOr<std::unique_ptr<OdbcStatement>> OdbcStatement::Prepare(const OdbcHandle& connection,
                                                                      std::string sql) {
  const Libodbc& library = Libodbc::Get();
  std::unique_ptr<OdbcStatement> statement(new OdbcStatement(connection));
  const OdbcHandle& handle = statement->handle_;
  library.SQLSetStmtAttr(handle.get(), SQL_ATTR_QUERY_TIMEOUT, ToOdbc(kStatementSeconds), 0);
  NES_RETURN_IF_ERROR(handle.Check(
      library.SQLPrepare(handle.get(), ToOdbc(sql), static_cast<SQLINTEGER>(sql.size()))));
  return statement;
}

absl::StatusOr<uint64_t> OdbcStatement::Execute(absl::Span<const Field> parameters,
                                                const std::vector<bool>& is_binary) {
  values_.resize(parameters.size());
  sizes_.resize(parameters.size());
  for (size_t index = 0; index < parameters.size(); ++index) {
    std::string& value = values_[index] = std::string(parameters[index].value_or(""));
    sizes_[index] = parameters[index] ? std::ssize(value) : SQL_NULL_DATA;
    const bool is_text = index >= is_binary.size() || !is_binary[index];
    NES_RETURN_IF_ERROR(handle_.Check(library_.SQLBindParameter(
        handle_.get(), index + 1, SQL_PARAM_INPUT, is_text ? SQL_C_CHAR : SQL_C_BINARY,
        is_text ? SQL_VARCHAR : SQL_VARBINARY, std::max<size_t>(value.size(), 1), 0, value.data(),
        std::ssize(value) + 1, &sizes_[index])));
  }
  const SQLRETURN code = library_.SQLExecute(handle_.get());
  NES_RETURN_IF_ERROR(handle_.Check(code));
  SQLLEN changed = 0;
  if (code != SQL_NO_DATA) library_.SQLRowCount(handle_.get(), &changed);
  return std::max<SQLLEN>(changed, 0);
}

absl::StatusOr<std::vector<DatabaseColumn>> OdbcStatement::ListColumns() const {
  constexpr SQLSMALLINT kLongestName = 512;
  SQLSMALLINT count = 0;
  NES_RETURN_IF_ERROR(handle_.Check(library_.SQLNumResultCols(handle_.get(), &count)));
  std::vector<DatabaseColumn> columns;
  for (int number = 1; number <= count; ++number) {
    std::string name(kLongestName, '\0');
    SQLSMALLINT type = 0;
    NES_RETURN_IF_ERROR(
        handle_.Check(library_.SQLDescribeCol(handle_.get(), number, ToOdbc(name), kLongestName,
                                              nullptr, &type, nullptr, nullptr, nullptr)));
    columns.push_back(ColumnOfType(name.substr(0, name.find('\0')), type));
  }
  return columns;
}

// A long value comes in pieces, each of which ends with a zero.
absl::StatusOr<std::optional<std::string>> OdbcStatement::ReadField(SQLUSMALLINT number) const {
  std::array<char, 4096> piece;
  for (std::string value; value.size() <= kLongestValue;) {
    SQLLEN left = 0;
    const SQLRETURN code =
        library_.SQLGetData(handle_.get(), number, SQL_C_CHAR, piece.data(), piece.size(), &left);
    NES_RETURN_IF_ERROR(handle_.Check(code));
    if (left == SQL_NULL_DATA) return std::nullopt;
    const bool has_more =
        code != SQL_NO_DATA && (left == SQL_NO_TOTAL || left >= std::ssize(piece));
    value.append(piece.data(), has_more ? piece.size() - 1 : left);
    if (!has_more) return value;
  }
  return InvalidInput("A value has more than %d MiB. Declare the table without its column.",
                      kLongestValue >> 20);
}

absl::StatusOr<Arrival> OdbcStatement::TakeNextRow(size_t width,
                                                   Database::RowConsumer consume) const {
  const SQLRETURN code = library_.SQLFetch(handle_.get());
  if (code == SQL_NO_DATA) return Arrival::kEnd;
  NES_RETURN_IF_ERROR(handle_.Check(code));
  std::vector<std::optional<std::string>> values(width);
  for (size_t column = 0; column < width; ++column) {
    NES_ASSIGN_OR_RETURN(values[column], ReadField(column + 1));
  }
  NES_RETURN_IF_ERROR(consume(std::vector<Field>(values.begin(), values.end())));
  return Arrival::kRow;
}

}  // namespace nes
