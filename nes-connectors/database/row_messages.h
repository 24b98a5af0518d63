#pragma once

#include <string>
#include <vector>

#include "absl/types/span.h"

#include "nes-connectors/database/database.h"

namespace nes {

// Makes a message of each row that a database gives, with a JSON object as its payload.
class RowMessages {
 public:
  // `columns` are the database's, one for each of `names`.
  RowMessages(absl::Span<const Name> names, std::vector<DatabaseColumn> columns);

  const std::vector<DatabaseColumn>& columns() const { return columns_; }

  // `fields` begin with those of the columns.
  void Append(absl::Span<const Field> fields, absl::Span<const absl::string_view> attributes,
              std::string& messages) const;

 private:
  std::vector<std::string> prefixes_;
  std::vector<DatabaseColumn> columns_;
};

}  // namespace nes
