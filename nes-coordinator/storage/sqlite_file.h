#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"

#include "grpc/stored.pb.h"
#include "nes-common/file/file_descriptor.h"
#include "nes-common/ids.h"

struct sqlite3;

namespace nes {

// The coordinator's data directory, which holds one SQLite file. What a call has written is on disk
// when it returns. Safe for concurrent use.
class SqliteFile {
 public:
  struct QueryRow {
    QueryId id{};
    std::string name;
    proto::StoredQuery record;
  };

  // What `nebuli run` has submitted, and its answer.
  struct Run {
    proto::Script script;
    proto::Submission submission;
  };

  struct Contents {
    proto::StoredCatalog catalog;
    std::vector<QueryRow> queries;  // Oldest first.
    std::optional<Run> run;
  };

  // Creates it, or brings it up to this release's format. Refuses a folder that is in use.
  static absl::StatusOr<std::unique_ptr<SqliteFile>> Open(const std::string& folder);

  uint64_t identity() const { return identity_; }

  absl::StatusOr<Contents> Load() const;

  // All of one submission or nothing. A query takes the place of its namesake.
  absl::Status Add(const Contents& submitted);

  absl::Status Update(QueryId id, const proto::StoredQuery& record);

  absl::StatusOr<bool> HaveAllEnded() const;

  // Forgets everything but its identity.
  absl::Status Clear();

 private:
  class Statement;

  struct Close {
    void operator()(sqlite3* connection) const;
  };

  SqliteFile(std::string path, FileDescriptor lock);

  absl::Status Migrate();
  absl::Status Execute(const std::string& sql) const;
  absl::Status Transact(absl::FunctionRef<absl::Status()> changes) const;
  absl::Status Put(const std::string& key, const std::string& value) const;
  absl::Status Failure() const;

  const std::string path_;
  const FileDescriptor lock_;
  std::unique_ptr<sqlite3, Close> connection_;
  uint64_t identity_ = 0;
  mutable std::mutex mutex_;
};

}  // namespace nes
