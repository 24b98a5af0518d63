// The settings of a connector, format, worker or query. Each is declared once; validation, hints
// and the reference pages follow from the declaration.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/time/time.h"

namespace nes {

enum class OptionKind : uint8_t { kText, kCount, kBoolean, kDuration, kChoice, kCharacter };

struct OptionDeclaration {
  std::string name;  // In lower case.
  OptionKind kind = OptionKind::kText;
  std::vector<std::string> choices;  // For kChoice, in lower case.
  std::optional<std::string> default_value;
  bool required = false;
  std::vector<std::string> aliases;  // Upstream's names for it.
  std::string summary;
};

// Checks `value` against the declaration, and returns its canonical spelling.
absl::StatusOr<std::string> CheckOption(const OptionDeclaration& option, absl::string_view value);

// Option values by declared name, in their canonical spelling.
class Options {
 public:
  using Values = std::map<std::string, std::string>;

  Options() = default;

  // Checks each of `given` and adds the defaults. Fails on an unknown or a missing option.
  static absl::StatusOr<Options> Make(const std::vector<OptionDeclaration>& declared, Values given);

  bool Has(const std::string& name) const { return values_.contains(name); }

  // REQUIRES: Has(name), and the option is of that kind. Any option can be read as text.
  const std::string& GetText(const std::string& name) const;
  uint64_t GetCount(const std::string& name) const;
  bool GetBoolean(const std::string& name) const;
  absl::Duration GetDuration(const std::string& name) const;

  const Values& values() const { return values_; }

  bool operator==(const Options&) const = default;

 private:
  Values values_;
};

}  // namespace nes
