#include "nes-plan/expression.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace nes {

struct Expression::Node {
  Kind kind;
  Type type;
  bool nullable = false;
  size_t column = 0;
  Constant value;
  const ScalarFunction* function = nullptr;
  std::vector<Expression> arguments;
  size_t terms = 1;
  size_t depth = 1;

  bool operator==(const Node&) const = default;
};

namespace {

constexpr size_t kMostTerms = 5000;
constexpr size_t kDeepest = 500;

bool MayBeNull(Nulls nulls, const std::vector<Expression>& arguments) {
  switch (nulls) {
    case Nulls::kPropagate:
    case Nulls::kCustom:
      return std::ranges::any_of(arguments, &Expression::nullable);
    case Nulls::kIfAll:
      return std::ranges::all_of(arguments, &Expression::nullable);
    case Nulls::kAtLeast:
    case Nulls::kPossible:
      return true;
    case Nulls::kNever:
      return false;
  }
  NES_UNREACHABLE();
}

// Widens a literal on the spot, where that is exact or is what the CPU would do.
std::optional<Constant> WidenLiteral(const Constant& value, Type type) {
  if (value.is_null) return Constant::Null(type);
  if (!IsSignedInteger(value.type)) return std::nullopt;
  const auto number = static_cast<int64_t>(value.bits);
  if (type == Type::kFloat64) return Constant::Float(type, static_cast<double>(number));
  if (type == Type::kInt64 || type == Type::kUInt64) return Constant::Integer(type, number);
  return std::nullopt;
}

// REQUIRES: the function takes that many arguments.
void AppendDefaults(const ScalarFunction& function, std::vector<Expression>& arguments) {
  if (function.defaults.empty()) return;
  const size_t missing = function.most_arguments - arguments.size();
  for (const Constant& value : absl::MakeConstSpan(function.defaults).last(missing)) {
    arguments.push_back(Expression::Literal(value));
  }
}

bool IsInfix(const Expression& expression) {
  return expression.kind() == Expression::Kind::kCall &&
         expression.function().notation == Notation::kInfix;
}

}  // namespace

absl::Status CheckExpressionLimits(size_t terms, size_t depth) {
  if (terms <= kMostTerms && depth <= kDeepest) return absl::OkStatus();
  return InvalidInput("An expression may have %d terms, nested %d deep. Split this one up.",
                      kMostTerms, kDeepest);
}

Expression::Expression(Node node) : node_(std::make_shared<const Node>(std::move(node))) {}

Expression Expression::ColumnOf(const Schema& schema, size_t index) {
  const Column& column = schema.at(index);
  return Expression(
      {.kind = Kind::kColumn, .type = column.type, .nullable = column.nullable, .column = index});
}

Expression Expression::Literal(Constant value) {
  Node node{.kind = Kind::kLiteral, .type = value.type, .nullable = value.is_null};
  node.value = std::move(value);
  return Expression(std::move(node));
}

absl::StatusOr<Expression> Expression::Call(absl::string_view function,
                                            std::vector<Expression> arguments, Type target) {
  Node node{.kind = Kind::kCall};
  NES_ASSIGN_OR_RETURN(node.function, Registry<ScalarFunction>::Get(function, "function"));
  std::vector<Type> types(arguments.size());
  std::ranges::transform(arguments, types.begin(), &Expression::type);
  NES_ASSIGN_OR_RETURN(const Signature signature,
                       Resolve(*node.function, {.arguments = types, .target = target}));
  for (size_t index = 0; index < arguments.size(); ++index) {
    NES_ASSIGN_OR_RETURN(arguments[index], Cast(arguments[index], signature.parameters[index]));
  }
  AppendDefaults(*node.function, arguments);
  for (const Expression& argument : arguments) {
    node.terms += argument.node_->terms;
    node.depth = std::max(node.depth, argument.node_->depth + 1);
  }
  NES_RETURN_IF_ERROR(CheckExpressionLimits(node.terms, node.depth));
  node.type = signature.result;
  node.nullable = MayBeNull(node.function->nulls, arguments);
  node.arguments = std::move(arguments);
  Expression call(std::move(node));
  if (call.function().check != nullptr) NES_RETURN_IF_ERROR(call.function().check(call.literals()));
  return call;
}

absl::StatusOr<Expression> Expression::Cast(Expression operand, Type type) {
  if (operand.type() == type) return operand;
  if (operand.kind() == Kind::kLiteral) {
    if (const auto widened = WidenLiteral(operand.value(), type)) return Literal(*widened);
  }
  return Call("CAST", {std::move(operand)}, type);
}

Expression::Kind Expression::kind() const { return node_->kind; }
Type Expression::type() const { return node_->type; }
bool Expression::nullable() const { return node_->nullable; }
size_t Expression::terms() const { return node_->terms; }
size_t Expression::column() const { return node_->column; }
const Constant& Expression::value() const { return node_->value; }
const ScalarFunction& Expression::function() const { return *node_->function; }
const std::vector<Expression>& Expression::arguments() const { return node_->arguments; }

std::vector<const Constant*> Expression::literals() const {
  std::vector<const Constant*> literals;
  for (const Expression& argument : arguments()) {
    const bool is_known = argument.kind() == Kind::kLiteral && !argument.value().is_null;
    literals.push_back(is_known ? &argument.value() : nullptr);
  }
  return literals;
}

void Expression::MarkColumns(std::vector<bool>& read) const {
  if (kind() == Kind::kColumn) read[column()] = true;
  for (const Expression& argument : arguments()) argument.MarkColumns(read);
}

absl::StatusOr<Expression> Expression::Substitute(absl::Span<const Expression> definitions) const {
  if (kind() == Kind::kColumn) return definitions[column()];
  if (kind() == Kind::kLiteral) return *this;
  std::vector<Expression> substituted = arguments();
  for (Expression& argument : substituted) {
    NES_ASSIGN_OR_RETURN(argument, argument.Substitute(definitions));
  }
  return Call(function().name, std::move(substituted), type());
}

std::string Expression::ToString(const Schema& input) const {
  if (kind() == Kind::kColumn) return input[column()].name.spelling;
  if (kind() == Kind::kLiteral) return value().ToString();
  const Notation notation = function().notation;
  const bool is_operator = notation == Notation::kInfix || notation == Notation::kPrefix;
  std::vector<std::string> parts;
  for (const Expression& argument : arguments()) {
    const std::string text = argument.ToString(input);
    parts.push_back(is_operator && IsInfix(argument) ? absl::StrCat("(", text, ")") : text);
  }
  const std::string& name = function().name;
  if (notation == Notation::kInfix) return absl::StrJoin(parts, absl::StrCat(" ", name, " "));
  if (notation == Notation::kPrefix) return absl::StrCat(name, " ", parts[0]);
  if (notation == Notation::kConversion) {
    return absl::StrCat(name, "(", parts[0], " AS ", NameOf(type()), ")");
  }
  return absl::StrCat(name, "(", absl::StrJoin(parts, ", "), ")");
}

bool Expression::operator==(const Expression& other) const {
  return node_ == other.node_ || *node_ == *other.node_;
}

}  // namespace nes
