#include "nes-optimizer/distribution/assemble.h"

#include <algorithm>
#include <utility>
#include <vector>

namespace nes {
namespace {

// Where every column is shipped, every column is converted. But one that the query does not read
// must not fail it: under the other strategies nobody would have looked.
plan::Source TolerateUnread(plan::Source source, std::vector<bool> read) {
  if (source.event_time) source.event_time->time.MarkColumns(read);
  for (size_t index = 0; index < source.schema.size(); ++index) {
    if (!read[index]) source.unread_columns.insert(index);
  }
  return source;
}

// Sends the wanted columns to `receiver`, which makes up values for the others.
Plan Narrow(const Plan& rows, const std::vector<bool>& wanted, const std::string& receiver) {
  if (std::ranges::count(wanted, false) == 0) return rows;
  const Schema& schema = rows.schema();
  plan::Project narrow;
  plan::Project restore{.schema = schema};
  for (size_t index = 0; index < schema.size(); ++index) {
    if (wanted[index]) narrow.Add(schema[index].name, Expression::ColumnOf(schema, index));
    restore.expressions.push_back(
        wanted[index] ? Expression::ColumnOf(narrow.schema, narrow.schema.size() - 1)
                      : Expression::Literal({.type = schema[index].type}));
  }
  if (narrow.schema.empty()) narrow.Add({"#row"}, Expression::Literal(Constant::Boolean(true)));
  return {std::move(restore), {Plan(std::move(narrow), {rows}, rows.worker())}, receiver};
}

bool IsPartialOn(const std::string& worker, const Plan& plan, bool reads_states) {
  const auto* aggregate = plan.As<Aggregate>();
  return plan.worker() == worker && aggregate != nullptr && aggregate->writes_states &&
         aggregate->reads_states == reads_states;
}

// The streams that `plan` brings together on `worker`. Merging states once there is enough.
void ListBranches(const Plan& plan, const std::string& worker, std::vector<Plan>& branches) {
  const bool is_union = plan.As<plan::Union>() != nullptr && plan.worker() == worker;
  if (!is_union && !IsPartialOn(worker, plan, /*reads_states=*/true))
    return branches.push_back(plan);
  for (const Plan& input : plan.inputs()) ListBranches(input, worker, branches);
}

Plan Flatten(const std::string& worker, const std::vector<Plan>& streams) {
  std::vector<Plan> branches;
  for (const Plan& stream : streams) ListBranches(stream, worker, branches);
  return branches.size() == 1 ? branches[0] : Plan(plan::Union{}, std::move(branches), worker);
}

Plan Fuse(Aggregate aggregate, const Plan& states, const std::string& worker) {
  std::vector<Plan> branches;
  ListBranches(states, worker, branches);
  const auto is_local = [&](const Plan& branch) {
    return IsPartialOn(worker, branch, /*reads_states=*/false);
  };
  if (std::ranges::all_of(branches, is_local)) {
    for (Plan& branch : branches) branch = Plan(branch.input());
    aggregate.reads_states = false;
    if (!aggregate.writes_states && std::exchange(aggregate.counts_rows, false))
      aggregate.calls.pop_back();
  }
  return {std::move(aggregate), {Flatten(worker, branches)}, worker};
}

}  // namespace

Plan Assemble(const PlanGraph& pieces, const Allocation& allocation, bool ships_all_columns) {
  std::vector<Plan> placed;
  for (size_t step = 0; step < pieces.plans.size(); ++step) {
    const Plan& piece = pieces.plans[step];
    const std::string& worker = allocation.router().NameOf(allocation.workers()[step]);
    std::vector<Plan> inputs;
    for (const size_t input : pieces.graph[step].inputs) {
      const bool stays_whole = ships_all_columns || placed[input].worker() == worker;
      inputs.push_back(stays_whole ? placed[input]
                                   : Narrow(placed[input], pieces.wanted[input], worker));
    }
    const auto* aggregate = piece.As<Aggregate>();
    if (const auto* source = piece.As<plan::Source>(); source != nullptr && ships_all_columns) {
      placed.emplace_back(TolerateUnread(*source, pieces.wanted[step]), inputs, worker,
                          piece.label());
    } else if (aggregate != nullptr && aggregate->reads_states) {
      placed.push_back(Fuse(*aggregate, inputs[0], worker).Labelled(piece.label()));
    } else {
      placed.emplace_back(piece.operation(), std::move(inputs), worker, piece.label());
    }
  }
  return placed.back();
}

}  // namespace nes
