#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

#include "nes-sql/tree/statement.h"

namespace nes::sql {

// The SQL inside a YAML file. YAML's quoting and folding make it differ from the file's bytes, so
// each piece is parsed as if it followed the file, and its locations lie beyond the file's end.
class EmbeddedSql {
 public:
  // `file` must outlive this.
  explicit EmbeddedSql(absl::string_view file) : file_(file) {}

  // `sql` is the value of the scalar that begins at byte `scalar` of the file.
  absl::StatusOr<std::vector<Statement>> Parse(absl::string_view sql, size_t scalar);

  // The bytes of the file that a location stands for.
  Location InFile(Location location) const;

 private:
  struct Piece {
    size_t begin;  // In `text_`.
    size_t scalar;
  };

  absl::string_view file_;
  std::string text_;  // The file and then the pieces, once there is one.
  std::vector<Piece> pieces_;
};

}  // namespace nes::sql
