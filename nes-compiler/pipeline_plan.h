// A fragment, cut at its stateful operators.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "nes-compiler/step.h"
#include "nes-plan/plan.h"

namespace nes {

// The stateless work between a feed and a stateful operator or the fragment's outlet.
struct PipelinePlan {
  Plan origin;   // A Source, a Receive or an Aggregate.
  Schema input;  // Of what the origin feeds.
  std::vector<Step> steps;
  // The earlier pipeline whose origin takes the rows. Empty for the outlet.
  std::optional<size_t> target;
};

// A union needs no operator: its inputs are pipelines with the same target.
// REQUIRES: `fragment` ends in a Sink or a Send.
std::vector<PipelinePlan> CutIntoPipelines(const Plan& fragment);

// The steps that turn a source's rows into one column, their event time.
std::vector<Step> EventTimeSteps(const plan::EventTime& event_time, const Schema& source);

}  // namespace nes
