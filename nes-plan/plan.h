// Operators, and the trees that they form. One representation serves from the binder to the worker:
// placement adds a worker to each node, and cutting into fragments adds Send and Receive.
#pragma once

#include <memory>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "absl/status/statusor.h"

#include "nes-common/data/schema.h"
#include "nes-common/ids.h"
#include "nes-common/time/window.h"
#include "nes-plan/aggregate.h"
#include "nes-plan/connector.h"
#include "nes-plan/expression.h"

namespace nes {
namespace plan {

// Time belongs to the source. Wherever the window runs, the source's worker computes each row's
// time before any filter, derives the watermark from it, and leaves out the rows that are late.
struct EventTime {
  Expression time;  // Over the source's columns.
  Window window;    // The first one that the rows reach.
};

// One physical source.
struct Source {
  Connector connector;
  Schema schema;
  std::optional<EventTime> event_time;
  // Nullable columns that are shipped though the query does not read them. Their faults go
  // unreported.
  std::set<size_t> unread_columns;
};

// Keeps the rows for which the condition is TRUE.
struct Filter {
  Expression condition;
};

struct Project {
  Schema schema;  // A column may be nullable though its expression is not.
  std::vector<Expression> expressions;

  void Add(Name name, Expression expression) {
    schema.push_back(
        {.name = std::move(name), .type = expression.type(), .nullable = expression.nullable()});
    expressions.push_back(std::move(expression));
  }
};

// All rows of its inputs, which have one layout.
struct Union {};

using nes::Aggregate;

struct Sink {
  Connector connector;
};

struct Send {
  ChannelId channel{};
  std::string receiver;  // A worker; empty for whoever submitted the query.
};

struct Receive {
  ChannelId channel{};
  std::string sender;
  Schema schema;
};

}  // namespace plan

using PlanOperator = std::variant<plan::Source, plan::Filter, plan::Project, plan::Union,
                                  plan::Aggregate, plan::Sink, plan::Send, plan::Receive>;

// An operator and the plans of its inputs. Immutable, cheap to copy, and always well-typed.
class Plan {
 public:
  // Checks that the operator suits its inputs. For operators from outside the process.
  static absl::StatusOr<Plan> Check(PlanOperator operation, std::vector<Plan> inputs);

  // REQUIRES: Check would succeed.
  Plan(PlanOperator operation, std::vector<Plan> inputs, std::string worker = "");

  const PlanOperator& operation() const;

  // Null if the operator is of another kind.
  template <typename Operator>
  const Operator* As() const {
    return std::get_if<Operator>(&operation());
  }

  const std::vector<Plan>& inputs() const;
  const Plan& input() const { return inputs().front(); }

  // Of the rows that leave this operator.
  const Schema& schema() const;

  // Empty until the operator is placed. Sources and sinks with a `host` are placed from the start.
  const std::string& worker() const;

  Plan WithInputs(std::vector<Plan> inputs) const;
  Plan On(std::string worker) const;

 private:
  struct Node;

  std::shared_ptr<const Node> node_;
};

// Whether a window can take its time from a value of this type.
bool IsTimeType(Type type);

}  // namespace nes
