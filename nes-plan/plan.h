// Operators, and the trees that they form. One representation serves from the binder to the worker:
// placement adds a worker to each node, and cutting into fragments adds Send and Receive.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"

#include "nes-common/data/schema.h"
#include "nes-common/ids.h"
#include "nes-common/time/window.h"
#include "nes-plan/connector.h"
#include "nes-plan/expression.h"
#include "nes-plan/operators/aggregate.h"
#include "nes-plan/operators/apply.h"
#include "nes-plan/operators/delegate.h"
#include "nes-plan/operators/infer.h"
#include "nes-plan/operators/join.h"
#include "nes-plan/operators/lookback.h"
#include "nes-plan/operators/lookup.h"
#include "nes-plan/operators/order.h"
#include "nes-plan/operators/signals/as_of_join.h"
#include "nes-plan/operators/signals/dbscan.h"
#include "nes-plan/operators/signals/match.h"
#include "nes-plan/operators/signals/resample.h"
#include "nes-plan/operators/source.h"
#include "nes-plan/operators/unnest.h"

namespace nes {
namespace plan {

// Keeps the rows for which the condition is TRUE.
struct Filter {
  Expression condition;
};

struct Project {
  Schema schema;  // A column may be nullable though its expression is not.
  std::vector<Expression> expressions;

  // Passes on every column of `input`.
  static Project Keeping(const Schema& input);

  void Add(Name name, Expression expression);

  // The position of a column that holds `expression`. If there is none, one is added, and named by
  // its text over `input`.
  size_t Provide(const Expression& expression, const Schema& input);
};

// All rows of its inputs, which have one layout.
struct Union {};

using nes::Aggregate;

struct Sink {
  Connector connector;
};

// Of `count` parts into which the hash of their keys divides the rows, that with the `index`. Only
// placement makes these: cutting turns all those of one input into one Send.
struct Share {
  std::vector<size_t> key_columns;
  size_t index = 0;
  size_t count = 1;
};

struct Send {
  struct Target {
    ChannelId channel{};
    std::string receiver;     // A worker; empty for whoever submitted the query.
    bool is_fetched = false;  // It is the receiver that dials.
  };

  std::vector<Target> targets = {Target()};
  std::vector<size_t> key_columns;  // If there are several targets, each gets its Share by these.
  bool is_paced = false;            // Further on, rows wait for the watermark.
};

struct Receive {
  ChannelId channel{};
  std::string sender;
  Schema schema;
  bool fetches = false;  // It dials the sender.
};

}  // namespace plan

using PlanOperator =
    std::variant<plan::Source, plan::Filter, plan::Project, plan::Unnest, plan::Lookup, plan::Apply,
                 plan::Infer, plan::Union, plan::Aggregate, plan::Join, plan::Lookback,
                 plan::AsOfJoin, plan::Resample, plan::Match, plan::Dbscan, plan::Sort, plan::Limit,
                 plan::Delegate, plan::Sink, plan::Share, plan::Send, plan::Receive>;

// An operator and the plans of its inputs. Immutable, cheap to copy, and always well-typed.
class Plan {
 public:
  // Checks that the operator suits its inputs. For operators from outside the process.
  static absl::StatusOr<Plan> Check(PlanOperator operation, std::vector<Plan> inputs);

  // REQUIRES: Check would succeed.
  Plan(PlanOperator operation, std::vector<Plan> inputs, std::string worker = "",
       std::string label = "");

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

  // Names a source or an operator's state, alike in each placement of one query. Else empty.
  const std::string& label() const;

  // Null unless the operator keeps rows until a window closes.
  const Window* window() const;

  bool is_stateful() const { return window() != nullptr || As<plan::Limit>() != nullptr; }

  // Whether it must run on a certain worker, though it is no source or sink.
  bool is_hosted() const {
    return As<plan::Lookup>() != nullptr || As<plan::Delegate>() != nullptr;
  }

  std::vector<Schema> InputSchemas() const;

  // Whether its inputs are to be kept level in event time, given whether its output is.
  bool PacesInputs(bool is_paced) const;

  // In operators, counting a shared part each time that it is used.
  size_t size() const;
  size_t depth() const;

  // The same for copies of one Plan, and for no others.
  const void* identity() const { return node_.get(); }

  // Calls `visit` for each operator, before its inputs.
  void ForEach(absl::FunctionRef<void(const Plan&)> visit) const;

  // These keep all else.
  Plan WithInputs(std::vector<Plan> inputs) const;
  Plan On(std::string worker) const;
  Plan Labelled(std::string label) const;

 private:
  struct Node;

  explicit Plan(Node node);

  std::shared_ptr<const Node> node_;
};

}  // namespace nes
