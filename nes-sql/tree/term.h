// An expression as it was written: names are not yet looked up, nor types checked.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "nes-common/data/constant.h"
#include "nes-common/name.h"
#include "nes-sql/location.h"

namespace nes::sql {

struct Identifier {
  Name name;
  Location location;
};

struct OverClause;

struct Term {
  enum class Kind : uint8_t {
    kName,
    kTypedLiteral,
    kBareLiteral,  // Such as 1.5 or 'x'. It adapts to what it is compared with.
    kFunction,     // Called by name. COUNT(*) has no arguments.
    kOperator,     // A function that has syntax of its own.
  };

  Kind kind = Kind::kName;
  Location location;
  Identifier identifier;  // The column's or the function's.
  std::optional<Identifier> qualifier;
  Constant value;
  Type target = Type::kNull;  // Of a conversion.
  std::vector<Term> arguments;
  bool ignores_nulls = false;  // IGNORE NULLS
  std::shared_ptr<const OverClause> over;
  size_t size = 1;  // In terms, counting this one.
  size_t depth = 1;
};

// OVER ([PARTITION BY keys] ORDER BY time)
struct OverClause {
  std::vector<Term> keys;
  Term time;
};

}  // namespace nes::sql
