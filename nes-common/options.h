// The settings of a connector, format, worker or query. Each is declared once; validation, hints
// and the reference pages follow from the declaration.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/time/time.h"

namespace nes {

enum class OptionKind : uint8_t {
  kText,
  kCount,
  kInteger,  // Within the declared bounds.
  kNumber,   // Finite and not negative, with a fraction if need be.
  kBytes,    // A size above 0, such as 65536 or 10 MB.
  kBoolean,
  kDuration,
  kChoice,
  kCharacter,   // Separates fields. Escapes such as \t are decoded.
  kTerminator,  // Ends records: one character, which may be a line end, or CRLF.
};

struct OptionDeclaration {
  std::string name;  // In lower case.
  OptionKind kind = OptionKind::kText;
  std::vector<std::string> choices;  // For kChoice, in lower case.
  int64_t least = 0;                 // For kInteger.
  int64_t most = INT32_MAX;
  std::optional<std::string> default_value;
  bool required = false;
  std::vector<std::string> aliases;  // Upstream's names for it.
  std::string summary;
  // For what the kind cannot tell. Gets the canonical spelling.
  absl::Status (*check)(absl::string_view value) = nullptr;
};

// Checks `value` against the declaration, and returns its canonical spelling.
absl::StatusOr<std::string> CheckOption(const OptionDeclaration& option, absl::string_view value);

// The lists, one after the other.
std::vector<OptionDeclaration> JoinOptions(
    std::initializer_list<std::vector<OptionDeclaration>> lists);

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
  uint64_t GetCount(const std::string& name) const;  // Also of kBytes.
  int64_t GetInteger(const std::string& name) const;
  double GetNumber(const std::string& name) const;
  bool GetBoolean(const std::string& name) const;
  absl::Duration GetDuration(const std::string& name) const;

  const Values& values() const { return values_; }

  bool operator==(const Options&) const = default;

 private:
  Values values_;
};

}  // namespace nes
