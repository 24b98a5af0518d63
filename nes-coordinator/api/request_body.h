#pragma once

#include <map>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace nes {

// The JSON object of a request. A member that is null counts as missing, and reads as empty or
// false.
class RequestBody {
 public:
  // Refuses members that are not `known`. An empty body has none.
  static absl::StatusOr<RequestBody> Parse(absl::string_view text,
                                           const std::vector<std::string>& known);

  bool Has(const std::string& name) const { return members_.contains(name); }

  absl::StatusOr<std::string> GetText(const std::string& name) const;
  absl::StatusOr<std::vector<std::string>> GetTexts(const std::string& name) const;
  absl::StatusOr<bool> GetFlag(const std::string& name) const;

 private:
  std::map<std::string, std::string> members_;  // Each as JSON.
};

}  // namespace nes
