#include "nes-plan/plan.h"

#include <algorithm>
#include <utility>

#include "nes-common/overloaded.h"

namespace nes {

struct Plan::Node {
  PlanOperator operation;
  std::vector<Plan> inputs;
  Schema schema;
  std::string worker;
};

namespace {

bool Reads(const Expression& expression, const Schema& input) {
  if (expression.kind() == Expression::Kind::kColumn) {
    return expression.column() < input.size() &&
           input[expression.column()].type == expression.type() &&
           (expression.nullable() || !input[expression.column()].nullable);
  }
  return std::ranges::all_of(expression.arguments(),
                             [&](const Expression& argument) { return Reads(argument, input); });
}

bool IsValid(const Window& window) {
  return window.size > 0 && window.size <= kLargestTime &&
         (window.time_type == Type::kTimestamp || window.time_type == Type::kUInt64);
}

bool Suits(const plan::Source& source) {
  if (source.schema.empty()) return false;
  if (!source.event_time) return true;
  const auto& [time, window] = *source.event_time;
  return IsValid(window) && IsTimeType(time.type()) && Reads(time, source.schema);
}

bool Suits(const plan::Project& project, const Schema& input) {
  return std::ranges::equal(project.schema, project.expressions,
                            [&](const Column& column, const Expression& expression) {
                              return Reads(expression, input) && column.type == expression.type() &&
                                     (column.nullable || !expression.nullable());
                            });
}

bool Suits(const Aggregate& aggregate, const Schema& input) {
  if (!IsValid(aggregate.window)) return false;
  if (aggregate.reads_states) return HaveSameLayout(input, aggregate.StateSchema());
  return !input.empty() && IsTimeType(input[0].type) &&
         HaveSameLayout({input.begin() + 1, input.end()}, aggregate.KeysAndArguments());
}

bool IsOutlet(const Plan& plan) {
  return plan.As<plan::Sink>() != nullptr || plan.As<plan::Send>() != nullptr;
}

bool Suits(const PlanOperator& operation, const std::vector<Plan>& inputs) {
  if (std::ranges::any_of(inputs, IsOutlet)) return false;
  const bool unary = inputs.size() == 1;
  const auto matches_first = [&](const Plan& input) {
    return HaveSameLayout(input.schema(), inputs[0].schema());
  };
  return std::visit(
      Overloaded{
          [&](const plan::Source& source) { return inputs.empty() && Suits(source); },
          [&](const plan::Filter& filter) {
            return unary && filter.condition.type() == Type::kBoolean &&
                   Reads(filter.condition, inputs[0].schema());
          },
          [&](const plan::Project& project) { return unary && Suits(project, inputs[0].schema()); },
          [&](const plan::Union&) {
            return !inputs.empty() && std::ranges::all_of(inputs, matches_first);
          },
          [&](const Aggregate& aggregate) { return unary && Suits(aggregate, inputs[0].schema()); },
          [&](const plan::Sink&) { return unary; },
          [&](const plan::Send&) { return unary; },
          [&](const plan::Receive&) { return inputs.empty(); },
      },
      operation);
}

Schema OutputOf(const PlanOperator& operation, const std::vector<Plan>& inputs) {
  return std::visit(Overloaded{
                        [](const plan::Source& source) { return source.schema; },
                        [](const plan::Project& project) { return project.schema; },
                        [](const plan::Receive& receive) { return receive.schema; },
                        [](const Aggregate& aggregate) {
                          return aggregate.writes_states ? aggregate.StateSchema()
                                                         : aggregate.ResultSchema();
                        },
                        [&](const auto&) { return inputs[0].schema(); },
                    },
                    operation);
}

}  // namespace

absl::StatusOr<Plan> Plan::Check(PlanOperator operation, std::vector<Plan> inputs) {
  if (!Suits(operation, inputs)) return InvalidInput("An operator does not suit its inputs.");
  return Plan(std::move(operation), std::move(inputs));
}

Plan::Plan(PlanOperator operation, std::vector<Plan> inputs, std::string worker) {
  NES_CHECK(Suits(operation, inputs));
  Schema schema = OutputOf(operation, inputs);
  node_ = std::make_shared<const Node>(std::move(operation), std::move(inputs), std::move(schema),
                                       std::move(worker));
}

const PlanOperator& Plan::operation() const { return node_->operation; }
const std::vector<Plan>& Plan::inputs() const { return node_->inputs; }
const Schema& Plan::schema() const { return node_->schema; }
const std::string& Plan::worker() const { return node_->worker; }

Plan Plan::WithInputs(std::vector<Plan> inputs) const {
  return {operation(), std::move(inputs), worker()};
}

Plan Plan::On(std::string worker) const { return {operation(), inputs(), std::move(worker)}; }

bool IsTimeType(Type type) {
  return type == Type::kTimestamp || type == Type::kInt64 || type == Type::kUInt64;
}

}  // namespace nes
