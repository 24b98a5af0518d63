// A fragment, cut at its stateful operators.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "absl/functional/function_ref.h"

#include "nes-compiler/step.h"
#include "nes-operators/join/join_layout.h"
#include "nes-plan/plan.h"

namespace nes {

// An expansion, and the steps from there to the next one or to the pipeline's end.
struct ExpansionPlan {
  Plan expansion;
  std::vector<Step> steps;
};

// The stateless work between a feed and a stateful operator or the fragment's outlet.
struct PipelinePlan {
  Plan origin;   // A Source, a Receive or a stateful operator.
  Schema input;  // Of what the origin feeds.
  std::vector<Step> steps;
  std::vector<ExpansionPlan> expansions;  // They follow `steps`.
  // The earlier pipeline whose origin takes the rows. Empty for the outlet.
  std::optional<size_t> target;
  size_t side = 0;  // Of the target.
  bool is_paced = false;
  // Where the origin and each filter or expansion stand in the fragment, counting an operator
  // before its inputs.
  size_t origin_number = 0;
  std::vector<size_t> counted_numbers;
  bool is_shared = false;  // The origin runs elsewhere, with all its inputs.
};

// A union needs no operator: its inputs are pipelines with the same target.
// REQUIRES: `fragment` ends in a Sink or a Send.
std::vector<PipelinePlan> CutIntoPipelines(const Plan& fragment);

// The same, without the pipelines that lead to the origins that are shared. These are asked for by
// their numbers.
std::vector<PipelinePlan> CutIntoPipelines(const Plan& fragment,
                                           absl::FunctionRef<bool(size_t)> is_shared);

// The steps that turn a source's rows into one column, their event time.
std::vector<Step> EventTimeSteps(const plan::Source& source);

// The steps that filter a join's pairs by what its keys do not cover. They yield no columns.
std::vector<Step> PairSteps(const PairLayout& layout);

// The steps that keep the rows for which `condition` holds. They yield no columns either.
std::vector<Step> TestSteps(const Expression& condition);

}  // namespace nes
