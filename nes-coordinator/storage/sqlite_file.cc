#include "nes-coordinator/storage/sqlite_file.h"

#include <array>
#include <filesystem>
#include <utility>

#include "absl/strings/str_cat.h"
#include <sqlite3.h>

#include "nes-common/file/disk.h"
#include "nes-common/status.h"

namespace nes {
namespace {

// Each leads from the version of its index to the next. Never change one that has been released.
constexpr std::array kMigrations = {
    R"(CREATE TABLE identity(number INTEGER NOT NULL);
       INSERT INTO identity VALUES (random() | 1);
       CREATE TABLE documents(key BLOB PRIMARY KEY, value BLOB NOT NULL);
       CREATE TABLE queries(position INTEGER PRIMARY KEY, id INTEGER NOT NULL UNIQUE,
                            name BLOB NOT NULL UNIQUE, has_ended INTEGER NOT NULL,
                            record BLOB NOT NULL))",
};

constexpr const char* kForgetOldest = R"(
    DELETE FROM queries WHERE position IN
      (SELECT position FROM queries WHERE has_ended ORDER BY position DESC LIMIT -1 OFFSET 1000))";

}  // namespace

// After an error it has no rows, and Finish says why.
class SqliteFile::Statement {
 public:
  Statement(const SqliteFile& database, const char* sql) : database_(database) {
    Check(sqlite3_prepare_v2(database.connection_.get(), sql, -1, &statement_, nullptr));
  }
  Statement(const Statement&) = delete;
  Statement& operator=(const Statement&) = delete;
  ~Statement() { sqlite3_finalize(statement_); }

  // These fill the parameters in order.
  Statement& With(int64_t number) {
    return Check(sqlite3_bind_int64(statement_, ++bound_, number));
  }
  Statement& With(const std::string& bytes) {
    return Check(
        sqlite3_bind_blob64(statement_, ++bound_, bytes.data(), bytes.size(), SQLITE_TRANSIENT));
  }

  bool NextRow() {
    if (!status_.ok() || is_done_) return false;
    const int result = sqlite3_step(statement_);
    is_done_ = result != SQLITE_ROW;
    if (is_done_ && result != SQLITE_DONE) Check(result);
    return !is_done_;
  }

  int64_t Number(int column) const { return sqlite3_column_int64(statement_, column); }

  std::string Bytes(int column) const {
    const auto* bytes = static_cast<const char*>(sqlite3_column_blob(statement_, column));
    return {bytes, bytes + sqlite3_column_bytes(statement_, column)};
  }

  void Parse(int column, google::protobuf::MessageLite& message) {
    if (message.ParseFromString(Bytes(column))) return;
    status_.Update(absl::DataLossError(absl::StrCat("'", database_.path_, "' is damaged.")));
  }

  absl::Status Finish() {
    while (NextRow()) {
    }
    return status_;
  }

 private:
  Statement& Check(int result) {
    if (result != SQLITE_OK) status_.Update(database_.Failure());
    return *this;
  }

  const SqliteFile& database_;
  sqlite3_stmt* statement_ = nullptr;
  int bound_ = 0;
  bool is_done_ = false;
  absl::Status status_;
};

void SqliteFile::Close::operator()(sqlite3* connection) const { sqlite3_close(connection); }

SqliteFile::SqliteFile(std::string path, FileDescriptor lock)
    : path_(std::move(path)), lock_(std::move(lock)) {}

absl::StatusOr<std::unique_ptr<SqliteFile>> SqliteFile::Open(const std::string& folder) {
  NES_ASSIGN_OR_RETURN(FileDescriptor lock, LockDataDirectory(folder));
  // An absolute path cannot be taken for a URI.
  const std::filesystem::path path = std::filesystem::absolute(folder) / "catalog.sqlite";
  std::unique_ptr<SqliteFile> database(new SqliteFile(path, std::move(lock)));
  sqlite3* connection = nullptr;
  const int opened = sqlite3_open(path.c_str(), &connection);
  database->connection_.reset(connection);
  if (opened != SQLITE_OK) return database->Failure();
  NES_RETURN_IF_ERROR(database->Execute("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL"));
  NES_RETURN_IF_ERROR(database->Transact([&] { return database->Migrate(); }));
  NES_RETURN_IF_ERROR(SyncFolder(folder));
  Statement identity(*database, "SELECT number FROM identity");
  if (identity.NextRow()) database->identity_ = identity.Number(0);
  NES_RETURN_IF_ERROR(identity.Finish());
  return database;
}

absl::Status SqliteFile::Migrate() {
  Statement stored(*this, "PRAGMA user_version");
  size_t version = stored.NextRow() ? stored.Number(0) : 0;
  NES_RETURN_IF_ERROR(stored.Finish());
  if (version > kMigrations.size()) {
    return absl::FailedPreconditionError(
        absl::StrFormat("'%s' has format %d, and this release reads up to %d. Use a newer one.",
                        path_, version, kMigrations.size()));
  }
  for (; version < kMigrations.size(); ++version) {
    NES_RETURN_IF_ERROR(
        Execute(absl::StrCat(kMigrations[version], "; PRAGMA user_version = ", version + 1)));
  }
  return absl::OkStatus();
}

absl::StatusOr<SqliteFile::Contents> SqliteFile::Load() const {
  const std::scoped_lock lock(mutex_);
  Contents contents;
  Statement documents(*this, "SELECT key, value FROM documents");
  while (documents.NextRow()) {
    const std::string key = documents.Bytes(0);
    if (key == "catalog") {
      documents.Parse(1, contents.catalog);
      continue;
    }
    Run& run = contents.run ? *contents.run : contents.run.emplace();
    key == "script" ? documents.Parse(1, run.script) : documents.Parse(1, run.submission);
  }
  NES_RETURN_IF_ERROR(documents.Finish());
  Statement queries(*this, "SELECT id, name, record FROM queries ORDER BY position");
  while (queries.NextRow()) {
    QueryRow& row = contents.queries.emplace_back();
    row.id = static_cast<QueryId>(queries.Number(0));
    row.name = queries.Bytes(1);
    queries.Parse(2, row.record);
  }
  NES_RETURN_IF_ERROR(queries.Finish());
  return contents;
}

absl::Status SqliteFile::Add(const Contents& submitted) {
  return Transact([&] {
    NES_RETURN_IF_ERROR(Put("catalog", submitted.catalog.SerializeAsString()));
    if (submitted.run) {
      NES_RETURN_IF_ERROR(Put("script", submitted.run->script.SerializeAsString()));
      NES_RETURN_IF_ERROR(Put("submission", submitted.run->submission.SerializeAsString()));
    }
    for (const auto& [id, name, record] : submitted.queries) {
      NES_RETURN_IF_ERROR(Statement(*this, "REPLACE INTO queries VALUES (NULL, ?, ?, ?, ?)")
                              .With(static_cast<int64_t>(id))
                              .With(name)
                              .With(record.has_outcome() ? 1 : 0)
                              .With(record.SerializeAsString())
                              .Finish());
    }
    return Execute(kForgetOldest);
  });
}

absl::Status SqliteFile::Update(QueryId id, const proto::StoredQuery& record) {
  const std::scoped_lock lock(mutex_);
  return Statement(*this, "UPDATE queries SET has_ended = ?, record = ? WHERE id = ?")
      .With(record.has_outcome() ? 1 : 0)
      .With(record.SerializeAsString())
      .With(static_cast<int64_t>(id))
      .Finish();
}

absl::StatusOr<bool> SqliteFile::HaveAllEnded() const {
  const std::scoped_lock lock(mutex_);
  Statement running(*this, "SELECT 1 FROM queries WHERE NOT has_ended");
  const bool have_ended = !running.NextRow();
  NES_RETURN_IF_ERROR(running.Finish());
  return have_ended;
}

absl::Status SqliteFile::Clear() {
  return Transact([&] { return Execute("DELETE FROM queries; DELETE FROM documents"); });
}

absl::Status SqliteFile::Execute(const std::string& sql) const {
  const int result = sqlite3_exec(connection_.get(), sql.c_str(), nullptr, nullptr, nullptr);
  return result == SQLITE_OK ? absl::OkStatus() : Failure();
}

absl::Status SqliteFile::Transact(absl::FunctionRef<absl::Status()> changes) const {
  const std::scoped_lock lock(mutex_);
  NES_RETURN_IF_ERROR(Execute("BEGIN IMMEDIATE"));
  absl::Status status = changes();
  if (status.ok()) status = Execute("COMMIT");
  if (!status.ok()) Execute("ROLLBACK").IgnoreError();
  return status;
}

absl::Status SqliteFile::Put(const std::string& key, const std::string& value) const {
  return Statement(*this, "REPLACE INTO documents VALUES (?, ?)").With(key).With(value).Finish();
}

absl::Status SqliteFile::Failure() const {
  return absl::DataLossError(absl::StrFormat("Cannot use '%s': %s. Check the disk and its space.",
                                             path_, sqlite3_errmsg(connection_.get())));
}

}  // namespace nes
