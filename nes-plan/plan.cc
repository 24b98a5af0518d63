#include "nes-plan/plan.h"

#include <algorithm>
#include <utility>

#include "nes-common/overloaded.h"
#include "nes-plan/analysis/column_references.h"

namespace nes {

struct Plan::Node {
  PlanOperator operation;
  std::vector<Plan> inputs;
  Schema schema;
  std::string worker;
  std::string label;
  size_t size = 1;
  size_t depth = 1;
};

namespace {

bool Suits(const plan::Source& source) {
  if (source.schema.empty()) return false;
  if (!source.event_time) return true;
  const auto& [time, window] = *source.event_time;
  return window.IsValid() && IsTimeType(time.type()) && Reads(time, source.Output());
}

bool Suits(const plan::Project& project, const Schema& input) {
  return std::ranges::equal(project.schema, project.expressions,
                            [&](const Column& column, const Expression& expression) {
                              return Reads(expression, input) && column.type == expression.type() &&
                                     (column.nullable || !expression.nullable());
                            });
}

bool AreColumns(const std::vector<size_t>& columns, const Schema& input) {
  return std::ranges::all_of(columns, [&](size_t column) { return column < input.size(); });
}

std::vector<Schema> SchemasOf(const std::vector<Plan>& plans) {
  std::vector<Schema> schemas;
  schemas.reserve(plans.size());
  for (const Plan& plan : plans) schemas.push_back(plan.schema());
  return schemas;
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
          [&](const plan::Join& join) {
            return inputs.size() == 2 && join.Suits(inputs[0].schema(), inputs[1].schema());
          },
          [&](const plan::AsOfJoin& join) {
            return inputs.size() == 2 && join.Suits(inputs[0].schema(), inputs[1].schema());
          },
          [&](const plan::Delegate& delegate) { return delegate.Suits(SchemasOf(inputs)); },
          [&](const plan::Sink&) { return unary; },
          [&](const plan::Share& share) {
            return unary && AreColumns(share.key_columns, inputs[0].schema());
          },
          [&](const plan::Send& send) {
            return unary && !send.targets.empty() &&
                   AreColumns(send.key_columns, inputs[0].schema());
          },
          [&](const plan::Receive&) { return inputs.empty(); },
          [&](const auto& other) { return unary && other.Suits(inputs[0].schema()); },
      },
      operation);
}

Schema OutputOf(const PlanOperator& operation, const std::vector<Plan>& inputs) {
  return std::visit(Overloaded{
                        [](const plan::Source& source) { return source.Output(); },
                        [](const plan::Project& project) { return project.schema; },
                        [](const plan::Receive& receive) { return receive.schema; },
                        [](const Aggregate& aggregate) {
                          return aggregate.writes_states ? aggregate.StateSchema()
                                                         : aggregate.ResultSchema();
                        },
                        [&]<typename Kind>(const Kind& kind) {
                          const Schema& first = inputs.front().schema();
                          if constexpr (requires { kind.Output(first, first); })
                            return kind.Output(first, inputs.back().schema());
                          if constexpr (requires { kind.Output(first); }) return kind.Output(first);
                          return first;
                        },
                    },
                    operation);
}

}  // namespace

absl::StatusOr<Plan> Plan::Check(PlanOperator operation, std::vector<Plan> inputs) {
  if (!Suits(operation, inputs)) return InvalidInput("An operator does not suit its inputs.");
  return Plan(std::move(operation), std::move(inputs));
}

Plan::Plan(PlanOperator operation, std::vector<Plan> inputs, std::string worker,
           std::string label) {
  NES_CHECK(Suits(operation, inputs));
  Node node{.schema = OutputOf(operation, inputs),
            .worker = std::move(worker),
            .label = std::move(label)};
  for (const Plan& input : inputs) {
    node.size += input.size();
    node.depth = std::max(node.depth, input.depth() + 1);
  }
  node.operation = std::move(operation);
  node.inputs = std::move(inputs);
  node_ = std::make_shared<const Node>(std::move(node));
}

Plan::Plan(Node node) : node_(std::make_shared<const Node>(std::move(node))) {}

const PlanOperator& Plan::operation() const { return node_->operation; }
const std::vector<Plan>& Plan::inputs() const { return node_->inputs; }
const Schema& Plan::schema() const { return node_->schema; }
const std::string& Plan::worker() const { return node_->worker; }
const std::string& Plan::label() const { return node_->label; }

size_t Plan::size() const { return node_->size; }
size_t Plan::depth() const { return node_->depth; }

const Window* Plan::window() const {
  const auto window_of = [](const auto& kind) -> const Window* {
    if constexpr (requires { kind.window; }) return &kind.window;
    return nullptr;
  };
  return std::visit(window_of, operation());
}

std::vector<Schema> Plan::InputSchemas() const { return SchemasOf(inputs()); }

bool Plan::PacesInputs(bool is_paced) const {
  if (const auto* send = As<plan::Send>()) return send->is_paced;
  return window() == nullptr ? is_paced : !window()->is_whole();
}

void Plan::ForEach(absl::FunctionRef<void(const Plan&)> visit) const {
  visit(*this);
  for (const Plan& input : inputs()) input.ForEach(visit);
}

Plan Plan::WithInputs(std::vector<Plan> inputs) const {
  return {operation(), std::move(inputs), worker(), label()};
}

Plan Plan::On(std::string worker) const {
  Node node = *node_;
  node.worker = std::move(worker);
  return Plan(std::move(node));
}

Plan Plan::Labelled(std::string label) const {
  Node node = *node_;
  node.label = std::move(label);
  return Plan(std::move(node));
}

plan::Project plan::Project::Keeping(const Schema& input) {
  Project project;
  for (size_t index = 0; index < input.size(); ++index) {
    project.Add(input[index].name, Expression::ColumnOf(input, index));
  }
  return project;
}

void plan::Project::Add(Name name, Expression expression) {
  schema.push_back(
      {.name = std::move(name), .type = expression.type(), .nullable = expression.nullable()});
  expressions.push_back(std::move(expression));
}

size_t plan::Project::Provide(const Expression& expression, const Schema& input) {
  const size_t position = std::ranges::find(expressions, expression) - expressions.begin();
  if (position == expressions.size()) {
    Add({.spelling = expression.ToString(input), .quoted = true}, expression);
  }
  return position;
}

}  // namespace nes
