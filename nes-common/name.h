// SQL names, and how one finds another.
#pragma once

#include <cstddef>
#include <set>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"

namespace nes {

struct Name {
  std::string spelling;  // As written, without quotes. Output uses this.
  bool quoted = false;

  // What identifies the name: plain names fold to upper case, and quoted ones keep theirs.
  std::string Folded() const;

  bool operator==(const Name&) const = default;
};

// The positions of the candidates that `wanted` may mean: those that fold alike or, if there are
// none, those that differ only in case. Failing that, `sensor_id` may mean "Sensor ID".
std::vector<size_t> MatchName(const Name& wanted, absl::Span<const Name> candidates);

// A name in lower case and without its spacing: what "Sensor ID" and sensorId have in common.
std::string EssenceOf(absl::string_view name);

// Tells apart the columns of one row that have the same name: ts, ts_1, ts_2.
class UniqueNames {
 public:
  Name Claim(const Name& wanted);

 private:
  std::set<std::string> taken_;
};

std::vector<std::string> Spellings(absl::Span<const Name> names);

// Checks the name of a worker or a query, which appears in commands, logs and routes as it is.
// `kind` is for the error.
absl::Status CheckPlainName(absl::string_view name, absl::string_view kind);

}  // namespace nes
