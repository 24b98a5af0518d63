#include "nes-plan/proto/expression_proto.h"

#include <utility>

namespace nes {
namespace {

void Append(const Expression& expression, proto::Expression& message) {
  for (const Expression& argument : expression.arguments()) Append(argument, message);
  proto::Expression::Node& node = *message.add_nodes();
  switch (expression.kind()) {
    case Expression::Kind::kColumn:
      node.set_column(expression.column());
      break;
    case Expression::Kind::kLiteral:
      node.mutable_literal()->set_type(NameOf(expression.type()));
      node.mutable_literal()->set_is_null(expression.value().is_null);
      node.mutable_literal()->set_bits(expression.value().bits);
      node.mutable_literal()->set_text(expression.value().text);
      break;
    case Expression::Kind::kCall:
      node.mutable_call()->set_function(expression.function().name);
      node.mutable_call()->set_argument_count(expression.arguments().size());
      node.mutable_call()->set_type(NameOf(expression.type()));
      break;
  }
}

absl::StatusOr<Expression> ReadNode(const proto::Expression::Node& node, const Schema& input,
                                    std::vector<Expression>& stack) {
  if (node.has_column() && node.column() < input.size()) {
    return Expression::ColumnOf(input, node.column());
  }
  if (node.has_literal()) {
    const proto::Literal& literal = node.literal();
    NES_ASSIGN_OR_RETURN(const Type type, TypeFromProto(literal.type()));
    return Expression::Literal({.type = type,
                                .is_null = literal.is_null(),
                                .bits = literal.bits(),
                                .text = literal.text()});
  }
  if (!node.has_call()) return InvalidInput("An expression has a node that means nothing.");
  NES_ASSIGN_OR_RETURN(auto arguments, PopOperands(stack, node.call().argument_count()));
  NES_ASSIGN_OR_RETURN(const Type type, TypeFromProto(node.call().type()));
  return Expression::Call(node.call().function(), std::move(arguments), type);
}

}  // namespace

absl::StatusOr<Type> TypeFromProto(const std::string& name) {
  if (const std::optional<Type> type = FindType(name)) return *type;
  return InvalidInput("Unknown type %s.", Excerpt(name));
}

proto::Column ToProto(const Column& column) {
  proto::Column message;
  message.set_name(column.name.spelling);
  message.set_quoted(column.name.quoted);
  message.set_type(NameOf(column.type));
  message.set_nullable(column.nullable);
  return message;
}

absl::StatusOr<Column> FromProto(const proto::Column& message) {
  NES_ASSIGN_OR_RETURN(const Type type, TypeFromProto(message.type()));
  return Column{.name = {.spelling = message.name(), .quoted = message.quoted()},
                .type = type,
                .nullable = message.nullable()};
}

proto::Schema ToProto(const Schema& schema) {
  proto::Schema message;
  for (const Column& column : schema) *message.add_columns() = ToProto(column);
  return message;
}

absl::StatusOr<Schema> FromProto(const proto::Schema& message) {
  Schema schema;
  for (const proto::Column& column : message.columns()) {
    NES_ASSIGN_OR_RETURN(schema.emplace_back(), FromProto(column));
  }
  return schema;
}

proto::Expression ToProto(const Expression& expression) {
  proto::Expression message;
  Append(expression, message);
  return message;
}

absl::StatusOr<Expression> FromProto(const proto::Expression& message, const Schema& input) {
  std::vector<Expression> stack;
  for (const proto::Expression::Node& node : message.nodes()) {
    NES_ASSIGN_OR_RETURN(Expression expression, ReadNode(node, input, stack));
    stack.push_back(std::move(expression));
  }
  if (stack.size() != 1) return InvalidInput("An expression must have exactly one root.");
  return stack[0];
}

}  // namespace nes
