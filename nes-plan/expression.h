#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"

#include "nes-common/data/constant.h"
#include "nes-common/data/schema.h"
#include "nes-functions/scalar_function.h"

namespace nes {

// Refuses an expression that has too many terms to compile quickly, or is too deep to walk.
absl::Status CheckExpressionLimits(size_t terms, size_t depth);

// A well-typed computation over one row. An immutable value that is cheap to copy.
class Expression {
 public:
  enum class Kind : uint8_t { kColumn, kLiteral, kCall };

  static Expression ColumnOf(const Schema& schema, size_t index);
  static Expression Literal(Constant value);

  // Checks the call, and converts the arguments to the types that the function wants. `target` is
  // for conversions, whose result does not follow from their arguments.
  static absl::StatusOr<Expression> Call(absl::string_view function,
                                         std::vector<Expression> arguments,
                                         Type target = Type::kNull);

  // `operand` itself if it has that type already.
  static absl::StatusOr<Expression> Cast(Expression operand, Type type);

  Kind kind() const;
  Type type() const;
  bool nullable() const;  // False promises that the value is never NULL.

  size_t terms() const;  // Counting a shared part each time that it is used.

  // REQUIRES: the expression is of that kind.
  size_t column() const;
  const Constant& value() const;
  const ScalarFunction& function() const;

  // Empty unless this is a call.
  const std::vector<Expression>& arguments() const;

  // Of the arguments, as ScalarFunction::check takes them. They live as long as this expression.
  std::vector<const Constant*> literals() const;

  // Sets `read[column]` for each column that the expression reads.
  void MarkColumns(std::vector<bool>& read) const;

  // With each column replaced by its definition. Fails if the result would be too large.
  absl::StatusOr<Expression> Substitute(absl::Span<const Expression> definitions) const;

  // As SQL, with the names of `input`.
  std::string ToString(const Schema& input) const;

  bool operator==(const Expression& other) const;

 private:
  struct Node;

  explicit Expression(Node node);

  std::shared_ptr<const Node> node_;
};

}  // namespace nes
