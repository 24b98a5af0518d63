// Schemas and expressions to and from Protobuf. What is read need not be trustworthy.
#pragma once

#include <cstddef>
#include <iterator>
#include <vector>

#include "absl/status/statusor.h"

#include "grpc/plan.pb.h"
#include "nes-common/data/schema.h"
#include "nes-common/status.h"
#include "nes-plan/expression.h"

namespace nes {

absl::StatusOr<Type> TypeFromProto(const std::string& name);

proto::Column ToProto(const Column& column);
absl::StatusOr<Column> FromProto(const proto::Column& message);

proto::Schema ToProto(const Schema& schema);
absl::StatusOr<Schema> FromProto(const proto::Schema& message);

proto::Expression ToProto(const Expression& expression);
absl::StatusOr<Expression> FromProto(const proto::Expression& message, const Schema& input);

// Takes a node's operands off the stack on which a postfix sequence is being read.
template <typename Node>
absl::StatusOr<std::vector<Node>> PopOperands(std::vector<Node>& stack, size_t count) {
  if (count > stack.size()) return InvalidInput("A node lacks its operands.");
  const auto first = stack.end() - static_cast<ptrdiff_t>(count);
  std::vector<Node> operands(std::make_move_iterator(first), std::make_move_iterator(stack.end()));
  stack.erase(first, stack.end());
  return operands;
}

}  // namespace nes
