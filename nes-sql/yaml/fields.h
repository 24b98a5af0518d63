// Takes a document's nodes apart, with an error at each one that has the wrong shape.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"

#include "nes-sql/tree/setting.h"
#include "nes-sql/yaml/document.h"

namespace nes::sql::yaml {

// A map whose keys are known beforehand. They match in any case, and one without a value counts as
// absent. The node must outlive this, and what it returns.
class Fields {
 public:
  // `what` names the map in errors, as in "a sink". `keys` are in lower case.
  static absl::StatusOr<Fields> Read(const TreeNode& node, absl::string_view what,
                                     absl::Span<const std::string> keys);

  // Null if it is absent.
  const TreeNode* Find(const std::string& key) const;

  // The key must have a single value. Quotes within that make it a quoted name, as in SQL.
  absl::StatusOr<Identifier> GetName(const std::string& key) const;

  // The rest give nothing for an absent key.
  absl::StatusOr<bool> GetFlag(const std::string& key) const;
  absl::StatusOr<absl::Span<const TreeNode>> GetList(const std::string& key) const;

  // Whether the key has a map that is not empty.
  absl::StatusOr<bool> HasMap(const std::string& key) const;

  // A list of single values, or just one.
  absl::StatusOr<absl::Span<const TreeNode>> GetScalars(const std::string& key) const;

  // Appends each of the key's values as a setting called `key`.
  absl::Status AddSetting(const std::string& key, std::vector<Setting>& settings) const;

  // Appends each entry of the key's map as a setting of `group`.
  absl::Status AddGroup(const std::string& key, const std::string& group,
                        std::vector<Setting>& settings) const;

  absl::Status Missing(const std::string& key) const;

 private:
  struct Entry {
    const TreeNode* key;
    const TreeNode* value;
  };

  Location location_;
  std::string what_;
  std::map<std::string, Entry> entries_;
};

}  // namespace nes::sql::yaml
