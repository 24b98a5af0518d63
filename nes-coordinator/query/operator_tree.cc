#include "nes-coordinator/query/operator_tree.h"

#include <utility>

#include "nes-plan/plan_text.h"

namespace nes {
namespace {

bool PassesAllOn(const Plan& plan) {
  return plan.As<plan::Project>() != nullptr || plan.As<plan::Union>() != nullptr ||
         plan.As<plan::Send>() != nullptr || plan.As<plan::Sink>() != nullptr;
}

// Takes one entry of `report` for each operator, from `next` on. `sent` has the fragments that this
// one receives from.
OperatorTree Grow(const Plan& plan, const proto::Report& report, int& next,
                  std::map<ChannelId, OperatorTree>& sent) {
  OperatorTree tree{.plan = plan, .report = report.operators(next++), .seconds = report.seconds()};
  for (const Plan& input : plan.inputs()) tree.inputs.push_back(Grow(input, report, next, sent));
  if (const auto* receive = plan.As<plan::Receive>()) {
    if (auto sender = sent.extract(receive->channel))
      tree.inputs.push_back(std::move(sender.mapped()));
    tree.rows_in = tree.rows_out = tree.report.rows_out();
    return tree;
  }
  tree.rows_in = tree.report.rows_read();
  for (const OperatorTree& input : tree.inputs) tree.rows_in += input.rows_out;
  tree.rows_out = PassesAllOn(plan) ? tree.rows_in : tree.report.rows_out();
  return tree;
}

// The sums over the operators of one subject.
struct Totals {
  double rows_in = 0;
  double rows_out = 0;
  double busy_seconds = 0;
  std::optional<double> rate;
};

void AddUp(const OperatorTree& tree, absl::flat_hash_map<std::string, Totals>& totals) {
  for (const OperatorTree& input : tree.inputs) AddUp(input, totals);
  if (PassesAllOn(tree.plan) || tree.plan.As<plan::Receive>() != nullptr) return;
  // Until its first window has closed, an operator says nothing about how much it passes on.
  if (tree.plan.window() != nullptr && tree.rows_out == 0) return;
  Totals& own = totals[SubjectOf(tree.plan)];
  own.rows_in += static_cast<double>(tree.rows_in);
  own.rows_out += static_cast<double>(tree.rows_out);
  own.busy_seconds += static_cast<double>(tree.report.busy_nanoseconds()) / 1e9;
  // A file is read as fast as it can be, which tells nothing about the next time.
  if (tree.report.is_live() && tree.seconds >= 1)
    own.rate = static_cast<double>(tree.rows_in) / tree.seconds;
}

}  // namespace

std::optional<OperatorTree> OperatorTree::Assemble(
    const std::vector<Plan>& fragments, const std::map<std::string, proto::Report>& reports) {
  std::map<std::string, int> taken;  // By worker.
  std::map<ChannelId, OperatorTree> sent;
  for (const Plan& fragment : fragments) {
    const proto::Report& report = reports.at(fragment.worker());
    int& next = taken[fragment.worker()];
    if (std::cmp_less(report.operators_size() - next, fragment.size())) break;
    OperatorTree tree = Grow(fragment, report, next, sent);
    if (&fragment == &fragments.back()) return tree;
    sent.emplace(fragment.As<plan::Send>()->targets[0].channel, std::move(tree));
  }
  return std::nullopt;
}

const Window* OperatorTree::clock() const {
  const auto* source = plan.As<plan::Source>();
  const Window* window =
      source != nullptr && source->event_time ? &source->event_time->window : plan.window();
  return window == nullptr || window->is_whole() ? nullptr : window;
}

Observations OperatorTree::Observe() const {
  constexpr double kFewestRows = 100;
  absl::flat_hash_map<std::string, Totals> totals;
  AddUp(*this, totals);
  Observations observed;
  for (const auto& [subject, own] : totals) {
    if (own.rows_in < kFewestRows) continue;
    observed[subject] = {.rate = own.rate,
                         .selectivity = own.rows_out / own.rows_in,
                         .cost = own.busy_seconds / own.rows_in};
  }
  return observed;
}

void OperatorTree::List(proto::QueryStatus& status, uint32_t depth) const {
  proto::QueryStatus::Operator& entry = *status.add_operators();
  entry.set_worker(plan.worker());
  entry.set_depth(depth);
  entry.set_description(DescribeOperator(plan));
  entry.set_rows_in(rows_in);
  entry.set_rows_out(rows_out);
  const auto rows = static_cast<double>(rows_in);
  if (seconds > 0) entry.set_rate(rows / seconds);
  if (rows > 0) entry.set_selectivity(static_cast<double>(rows_out) / rows);
  if (rows > 0 && report.busy_nanoseconds() > 0)
    entry.set_cost_nanoseconds(static_cast<double>(report.busy_nanoseconds()) / rows);
  entry.set_connection(report.connection());
  const Ticks watermark = report.watermark();
  if (clock() != nullptr && watermark != kStartOfTime && watermark != kEndOfTime) {
    entry.set_watermark(clock()->Print(watermark));
  }
  for (const OperatorTree& input : inputs) input.List(status, depth + 1);
}

}  // namespace nes
