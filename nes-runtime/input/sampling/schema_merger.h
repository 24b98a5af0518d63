#pragma once

#include <cstddef>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"

#include "nes-common/data/schema.h"

namespace nes {

// The narrowest type that holds the values of both exactly. NULL stands for no values.
Type WidenType(Type one, Type other);

// Makes one schema of those that were inferred from several files.
class SchemaMerger {
 public:
  // Fails if that makes too many columns.
  absl::Status Add(const Schema& schema);

  // All columns are nullable, and one that had no values is text.
  Schema Finish() const;

 private:
  Schema schema_;
  absl::flat_hash_map<std::string, size_t> by_spelling_;
  absl::flat_hash_map<std::string, size_t> by_essence_;  // Only of earlier files.
};

}  // namespace nes
