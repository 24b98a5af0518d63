// The entries of a generator's schema, each of which fills one column.
#pragma once

#include <memory>
#include <random>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

#include "nes-common/file/file_root.h"

namespace nes {

using Random = std::mt19937_64;

class ValueGenerator {
 public:
  virtual ~ValueGenerator() = default;

  // Reads the files that it needs. Has succeeded before the first call of Append.
  virtual absl::Status Open(const FileRoot& /*files*/) { return absl::OkStatus(); }

  // Appends the next value as a CSV field.
  virtual void Append(Random& random, std::string& row) = 0;

  // Values that stand for those it gives, so that a column must be able to hold them.
  virtual std::vector<std::string> Samples() const = 0;

  // Only a sequence finishes.
  virtual bool can_finish() const { return false; }
  virtual bool is_finished() const { return false; }
};

using MadeGenerator = absl::StatusOr<std::unique_ptr<ValueGenerator>>;

// Each takes the words of an entry after the first. REQUIRES: there are as many as it needs.
using EntryWords = std::vector<absl::string_view>;
MadeGenerator MakeSequence(const EntryWords& words);
MadeGenerator MakeNormalDistribution(const EntryWords& words);
MadeGenerator MakeWordList(const EntryWords& words);
MadeGenerator MakeRandomString(const EntryWords& words);

// Reads entries that commas or line feeds separate. An error names the entry. Opens no file.
absl::StatusOr<std::vector<std::unique_ptr<ValueGenerator>>> ParseGeneratorSchema(
    absl::string_view text);

}  // namespace nes
