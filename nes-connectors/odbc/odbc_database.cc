#include "nes-connectors/odbc/odbc_database.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"

#include "nes-common/program/long_wait.h"
#include "nes-common/status.h"
#include "nes-connectors/database/row_text.h"
#include "nes-connectors/live/waiting.h"
#include "nes-connectors/network/secret.h"
#include "nes-connectors/odbc/odbc_handle.h"

namespace nes {
namespace {

constexpr uintptr_t kLoginSeconds = 10;

absl::Status CheckConnectionString(absl::string_view text) {
  for (const absl::string_view part : absl::StrSplit(text, ';')) {
    const std::string key =
        absl::AsciiStrToLower(absl::StripAsciiWhitespace(part.substr(0, part.find('='))));
    if (key == "pwd" || absl::StrContains(key, "password"))
      return InvalidInput(
          "A script is stored and shown, so it takes no password. Give `password_file` or "
          "`password_env`.");
  }
  return absl::OkStatus();
}

// Not every driver takes braces off, so they go only around a value that needs them.
std::string WriteAttribute(absl::string_view key, absl::string_view value) {
  if (value.find_first_of(";{}= ") == absl::string_view::npos)
    return absl::StrCat(key, "=", value, ";");
  return absl::StrCat(key, "={", absl::StrReplaceAll(value, {{"}", "}}"}}), "};");
}

absl::StatusOr<std::string> WriteConnectionString(const Options& options, const FileRoot& files) {
  if (options.Has("dsn") == options.Has("connection_string"))
    return InvalidInput("Give either `dsn` or `connection_string`.");
  if (!options.Has("dsn") && files.is_confined()) {
    return InvalidInput(
        "A daemon takes no `connection_string`, which could name any library or file. Define a "
        "`dsn` in its odbc.ini.");
  }
  NES_ASSIGN_OR_RETURN(const std::optional<std::string> password,
                       ReadSecret(options, "password", files));
  std::string text = options.Has("dsn") ? WriteAttribute("DSN", options.GetText("dsn"))
                                        : options.GetText("connection_string") + ";";
  if (options.Has("username")) text += WriteAttribute("UID", options.GetText("username"));
  if (password) text += WriteAttribute("PWD", *password);
  return text;
}

// As ODBC converts it from text.
std::string Respell(std::string value, Type type, const DatabaseColumn& column) {
  if (type == Type::kBoolean) return value == "true" ? "1" : "0";
  if (type == Type::kTimestamp) return absl::StrReplaceAll(value, {{"T", " "}, {"Z", ""}});
  return column.is_binary || IsCleanText(value) ? std::move(value) : CleanText(value);
}

// A statement, and the columns whose values it takes.
struct Writer {
  std::unique_ptr<OdbcStatement> statement;
  std::vector<size_t> columns;

  absl::StatusOr<uint64_t> Run(const WriteTarget& target, const RowFields& values) const {
    std::vector<Field> parameters;
    std::vector<bool> is_binary;
    for (const size_t column : columns) {
      parameters.emplace_back(values[column]);
      is_binary.push_back(target.columns[column].is_binary);
    }
    return statement->Execute(parameters, is_binary);
  }
};

class OdbcDatabase final : public Database {
 public:
  explicit OdbcDatabase(std::stop_token stop) : stop_(std::move(stop)) {}

  ~OdbcDatabase() override {
    answer_.reset();
    insert_ = {};
    update_ = {};
    library_.SQLEndTran(SQL_HANDLE_DBC, connection_.get(), SQL_ROLLBACK);
    library_.SQLDisconnect(connection_.get());
  }

  absl::Status Connect(std::string text) {
    library_.SQLSetConnectAttr(connection_.get(), SQL_ATTR_LOGIN_TIMEOUT, ToOdbc(kLoginSeconds), 0);
    const absl::Status status = connection_.Check(
        library_.SQLDriverConnect(connection_.get(), nullptr, ToOdbc(text), SQL_NTS, nullptr, 0,
                                  nullptr, SQL_DRIVER_NOPROMPT));
    // Many drivers have no state of their own for a server that is away.
    if (!status.ok())
      return absl::IsInvalidArgument(status) ? absl::UnavailableError(status.message()) : status;
    quote_ = AskDriver(SQL_IDENTIFIER_QUOTE_CHAR);
    if (quote_.empty() || quote_ == " ") quote_ = "\"";
    product_ = AskDriver(SQL_DBMS_NAME);
    return absl::OkStatus();
  }

  std::string address() const override { return product_ + " by ODBC"; }
  std::string Parameter(size_t /*number*/) const override { return "?"; }

  std::string Quote(absl::string_view name) const override {
    return absl::StrCat(quote_, absl::StrReplaceAll(CleanText(name), {{quote_, quote_ + quote_}}),
                        quote_);
  }

  std::string NameType(Type type, bool is_key) const override {
    if (type == Type::kBoolean) return "SMALLINT";
    if (IsInteger(type)) return "BIGINT";
    if (IsFloat(type)) return "DOUBLE PRECISION";
    if (type == Type::kTimestamp)
      return absl::StrContains(product_, "SQL Server") ? "DATETIME2" : "TIMESTAMP";
    return is_key ? "VARCHAR(255)" : "TEXT";
  }

  absl::StatusOr<uint64_t> Execute(const std::string& sql,
                                   absl::Span<const Field> parameters) override {
    NES_ASSIGN_OR_RETURN(const auto statement, OdbcStatement::Prepare(connection_, sql));
    return statement->Execute(parameters);
  }

  absl::Status Query(const std::string& sql, absl::Span<const Field> parameters,
                     RowConsumer consume) override {
    NES_RETURN_IF_ERROR(Ask(sql, parameters));
    while (answer_ != nullptr) NES_RETURN_IF_ERROR(TakeNextRow(consume).status());
    return absl::OkStatus();
  }

  absl::Status Ask(const std::string& sql, absl::Span<const Field> parameters) override {
    NES_ASSIGN_OR_RETURN(answer_, OdbcStatement::Prepare(connection_, sql));
    NES_RETURN_IF_ERROR(answer_->Execute(parameters).status());
    NES_ASSIGN_OR_RETURN(const std::vector<DatabaseColumn> columns, answer_->ListColumns());
    answer_width_ = columns.size();
    return absl::OkStatus();
  }

  absl::StatusOr<Arrival> TakeNextRow(RowConsumer consume) override {
    NES_ASSIGN_OR_RETURN(const Arrival arrival, answer_->TakeNextRow(answer_width_, consume));
    if (arrival == Arrival::kEnd) answer_.reset();
    return arrival;
  }

  std::optional<int> socket() const override { return std::nullopt; }

  absl::StatusOr<std::vector<DatabaseColumn>> Describe(const std::string& quoted_table) override {
    NES_ASSIGN_OR_RETURN(
        const auto statement,
        OdbcStatement::Prepare(connection_, "SELECT * FROM " + quoted_table + " WHERE 1 = 0"));
    NES_RETURN_IF_ERROR(statement->Execute({}).status());
    return statement->ListColumns();
  }

  absl::Status Begin() override {
    AnnounceLongWait();
    return SetAutocommit(SQL_AUTOCOMMIT_OFF);
  }

  absl::Status Commit() override {
    NES_RETURN_IF_ERROR(
        connection_.Check(library_.SQLEndTran(SQL_HANDLE_DBC, connection_.get(), SQL_COMMIT)));
    return SetAutocommit(SQL_AUTOCOMMIT_ON);
  }

  // No one statement replaces a row in every database, so it tries to update, and else inserts.
  absl::Status Write(const WriteTarget& target, absl::string_view rows) override {
    if (insert_.statement == nullptr) NES_RETURN_IF_ERROR(PrepareWriters(target));
    while (!rows.empty() && !stop_.stop_requested()) {
      RowFields values = TakeRow(rows);
      values.resize(target.columns.size());
      for (size_t column = 0; column < values.size(); ++column) {
        if (values[column])
          values[column] = Respell(*std::move(values[column]), target.schema[column].type,
                                   target.columns[column]);
      }
      NES_ASSIGN_OR_RETURN(const uint64_t replaced,
                           target.key.empty() ? uint64_t{0} : update_.Run(target, values));
      if (replaced == 0) NES_RETURN_IF_ERROR(insert_.Run(target, values).status());
    }
    return rows.empty() ? absl::OkStatus() : Stopped();
  }

 private:
  std::string AskDriver(SQLUSMALLINT what) const {
    std::string text(128, '\0');
    library_.SQLGetInfo(connection_.get(), what, text.data(), static_cast<SQLSMALLINT>(text.size()),
                        nullptr);
    return text.substr(0, text.find('\0'));
  }

  absl::Status SetAutocommit(uintptr_t mode) const {
    return connection_.Check(
        library_.SQLSetConnectAttr(connection_.get(), SQL_ATTR_AUTOCOMMIT, ToOdbc(mode), 0));
  }

  absl::Status PrepareWriters(const WriteTarget& target) {
    for (size_t column = 0; column < target.columns.size(); ++column)
      insert_.columns.push_back(column);
    const std::vector<std::string> marks(target.columns.size(), "?");
    NES_ASSIGN_OR_RETURN(
        insert_.statement,
        OdbcStatement::Prepare(connection_, absl::StrCat("INSERT INTO ", target.table, " (",
                                                         ListColumns(target.columns), ") VALUES (",
                                                         absl::StrJoin(marks, ", "), ")")));
    if (target.key.empty()) return absl::OkStatus();

    const auto equate = [&](std::string* text, size_t column) {
      absl::StrAppend(text, Quote(target.columns[column].name), " = ?");
    };
    update_.columns = insert_.columns;
    update_.columns.insert(update_.columns.end(), target.key.begin(), target.key.end());
    NES_ASSIGN_OR_RETURN(
        update_.statement,
        OdbcStatement::Prepare(connection_,
                               absl::StrCat("UPDATE ", target.table, " SET ",
                                            absl::StrJoin(insert_.columns, ", ", equate), " WHERE ",
                                            absl::StrJoin(target.key, " AND ", equate))));
    return absl::OkStatus();
  }

  const Libodbc& library_ = Libodbc::Get();
  const std::stop_token stop_;
  const OdbcHandle environment_{SQL_HANDLE_ENV, nullptr};
  const OdbcHandle connection_{SQL_HANDLE_DBC, &environment_};
  std::string quote_;
  std::string product_;
  std::unique_ptr<OdbcStatement> answer_;
  size_t answer_width_ = 0;
  Writer insert_;
  Writer update_;
};

}  // namespace

std::vector<OptionDeclaration> OdbcOptions() {
  return JoinOptions(
      {{{.name = "dsn", .summary = "A data source in the worker's odbc.ini."},
        {.name = "connection_string",
         .summary = "Instead, such as `Driver=SQLite3;Database=plant.db`. A daemon refuses it.",
         .check = CheckConnectionString},
        {.name = "username", .summary = "Whom to log in as."}},
       SecretOptions("password")});
}

absl::StatusOr<DatabaseOpener> OpenerForOdbc(const Options& options, const FileRoot& files) {
  NES_RETURN_IF_ERROR(Libodbc::Get().status());
  NES_RETURN_IF_ERROR(WriteConnectionString(options, files).status());
  return
      [options, files](const std::stop_token& stop) -> absl::StatusOr<std::unique_ptr<Database>> {
        NES_ASSIGN_OR_RETURN(std::string text, WriteConnectionString(options, files));
        AnnounceLongWait();
        auto database = std::make_unique<OdbcDatabase>(stop);
        NES_RETURN_IF_ERROR(database->Connect(std::move(text)));
        return database;
      };
}

}  // namespace nes
