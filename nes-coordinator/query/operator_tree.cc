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
  OperatorTree tree{.plan = plan, .report = report.operators(next++)};
  for (const Plan& input : plan.inputs()) tree.inputs.push_back(Grow(input, report, next, sent));
  if (const auto* receive = plan.As<plan::Receive>())
    tree.inputs.push_back(std::move(sent.at(receive->channel)));
  tree.rows_in = tree.report.rows_read();
  for (const OperatorTree& input : tree.inputs) tree.rows_in += input.rows_out;
  tree.rows_out = PassesAllOn(plan) ? tree.rows_in : tree.report.rows_out();
  return tree;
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
    sent.emplace(fragment.As<plan::Send>()->channel, std::move(tree));
  }
  return std::nullopt;
}

const Window* OperatorTree::clock() const {
  const auto* source = plan.As<plan::Source>();
  const Window* window =
      source != nullptr && source->event_time ? &source->event_time->window : plan.window();
  return window == nullptr || window->is_whole() ? nullptr : window;
}

void OperatorTree::List(proto::QueryStatus& status, uint32_t depth) const {
  proto::QueryStatus::Operator& entry = *status.add_operators();
  entry.set_worker(plan.worker());
  entry.set_depth(depth);
  entry.set_description(DescribeOperator(plan));
  entry.set_rows_in(rows_in);
  entry.set_rows_out(rows_out);
  entry.set_connection(report.connection());
  const Ticks watermark = report.watermark();
  if (clock() != nullptr && watermark != kStartOfTime && watermark != kEndOfTime) {
    entry.set_watermark(clock()->Print(watermark));
  }
  for (const OperatorTree& input : inputs) input.List(status, depth + 1);
}

}  // namespace nes
