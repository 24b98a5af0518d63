#pragma once

#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

#include "nes-sql/tree/statement.h"
#include "nes-sql/yaml/embedded_sql.h"

namespace nes::sql {

// One file of a submission, in SQL or YAML: its statements, and the way back from their locations
// to its lines.
class ScriptFile {
 public:
  struct Source {
    std::string origin;  // Its name, for messages.
    absl::string_view text;
    bool is_yaml = false;
    size_t lines_before = 0;  // If `text` is only a piece of the file.
  };

  // The text must outlive the result. An error shows its place.
  static absl::StatusOr<ScriptFile> Read(Source source);

  const std::vector<Statement>& statements() const { return statements_; }

  // On parts of the file that have no effect.
  const std::vector<std::string>& notes() const { return notes_; }

  // Spells out the place of an error about one of the statements.
  absl::Status Locate(const absl::Status& error) const;

 private:
  explicit ScriptFile(Source source) : source_(std::move(source)), embedded_(source_.text) {}

  absl::Status Parse();

  Source source_;
  EmbeddedSql embedded_;
  std::vector<Statement> statements_;
  std::vector<std::string> notes_;
};

}  // namespace nes::sql
