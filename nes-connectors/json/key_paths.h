// Which members of JSON objects the columns ask for.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/string_view.h"

#include "nes-common/data/schema.h"

namespace nes {

// Numbers each column's name, and each part of one that ends before a dot. So `motor.rpm` is found
// both as a key and inside the member `motor`. Safe for concurrent use.
class KeyPaths {
 public:
  using Path = uint32_t;

  static constexpr Path kRoot = UINT32_MAX - 1;  // Of the record itself.
  static constexpr Path kUnwanted = UINT32_MAX;

  struct Match {
    Path path = kUnwanted;
    bool is_exact = false;  // Otherwise it differs in case.
  };

  explicit KeyPaths(const Schema& schema);

  // Paths are numbered from 0, except kRoot and kUnwanted.
  size_t size() const { return names_.size(); }

  Path PathOf(size_t column) const { return path_of_column_[column]; }

  bool IsColumn(Path path) const;
  const std::string& NameOf(Path path) const { return names_[path]; }

  // What a column for the member `key` of the object at `parent` would be called.
  std::string Spell(Path parent, absl::string_view key) const;

  // The member `key` of the object at `parent`. `scratch` spares an allocation.
  Match Find(Path parent, absl::string_view key, std::string& scratch) const;

 private:
  Path Add(absl::string_view name);

  std::vector<std::string> names_;
  std::vector<Path> path_of_column_;
  absl::flat_hash_map<std::string, Path> by_name_;
  absl::flat_hash_map<std::string, Path> by_lower_case_;
};

}  // namespace nes
