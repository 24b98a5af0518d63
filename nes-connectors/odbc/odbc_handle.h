#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

#include "nes-connectors/database/database.h"
#include "nes-connectors/odbc/libodbc.h"

namespace nes {

// An environment, a connection or a statement. It must go before its parent.
class OdbcHandle {
 public:
  // `parent` is null for an environment.
  OdbcHandle(SQLSMALLINT kind, const OdbcHandle* parent);
  OdbcHandle(const OdbcHandle&) = delete;
  OdbcHandle& operator=(const OdbcHandle&) = delete;
  ~OdbcHandle();

  SQLHANDLE get() const { return handle_; }

  // For what a call on it has returned, with errors as Database has them. Having no data is OK.
  absl::Status Check(SQLRETURN code) const;

 private:
  const SQLSMALLINT kind_;
  SQLHANDLE handle_ = nullptr;
};

// A statement that can be run again and again. Values go both ways as text.
class OdbcStatement {
 public:
  static absl::StatusOr<std::unique_ptr<OdbcStatement>> Prepare(const OdbcHandle& connection,
                                                                std::string sql);

  // Returns how many rows it has changed. Where `is_binary` has an entry, it says that a parameter
  // is no text.
  absl::StatusOr<uint64_t> Execute(absl::Span<const Field> parameters,
                                   const std::vector<bool>& is_binary = {});

  // These are about its result.
  absl::StatusOr<std::vector<DatabaseColumn>> ListColumns() const;
  absl::StatusOr<Arrival> TakeNextRow(size_t width, Database::RowConsumer consume) const;

 private:
  explicit OdbcStatement(const OdbcHandle& connection) : handle_(SQL_HANDLE_STMT, &connection) {}

  absl::StatusOr<std::optional<std::string>> ReadField(SQLUSMALLINT number) const;

  const Libodbc& library_ = Libodbc::Get();
  const OdbcHandle handle_;
  std::vector<std::string> values_;  // The driver keeps pointers to these two.
  std::vector<SQLLEN> sizes_;
};

// ODBC passes small numbers as pointers, and texts as unsigned bytes.
SQLPOINTER ToOdbc(uintptr_t number);
SQLCHAR* ToOdbc(std::string& text);

}  // namespace nes
