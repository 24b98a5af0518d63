// What the wrapper for another stream engine implements.
#pragma once

#include <memory>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"

#include "nes-common/data/batch.h"
#include "nes-common/registry.h"
#include "nes-federation/secret_model.h"
#include "nes-plan/plan.h"
#include "nes-runtime/connector_context.h"
#include "nes-runtime/dataflow/feed.h"

namespace nes {

// One Delegate, running on its engine. That closes windows only as it is told to, so time and
// lateness stay ours. Destroying it cancels the job. Safe for concurrent use.
class RemoteJob {
 public:
  struct State {
    absl::Status failure;
    Connection connection;
    bool has_results = false;
    bool is_congested = false;  // It should get no more rows until it has closed windows.
    Ticks closed_until =
        kStartOfTime;  // All results of the windows up to here have been collected.
  };

  virtual ~RemoteJob() = default;

  // Submits the job in the background, and calls `wake` whenever its state has changed.
  virtual void Start(Wake wake) = 0;

  // REQUIRES: each row has a time that lies in no closed window.
  virtual absl::Status Feed(size_t input, const Batch& rows, Arena& arena) = 0;

  // All rows of the windows up to one with this end have been fed. Quick.
  virtual void CloseWindows(Ticks end) = 0;

  virtual State Look() const = 0;  // Quick.

  // Passes on some of the results. Calls do not overlap. REQUIRES: there are any.
  virtual absl::Status Collect(Arena& arena,
                               absl::FunctionRef<absl::Status(const Batch&)> consume) = 0;
};

struct EngineWrapper {
  std::string name;

  // The nearest that the engine has to a window of ours.
  Secret (*describe)(const Secret& ours) = nullptr;

  // The query for `top`, which is an operator with a window, or filters and projections above one.
  // That one's inputs are the job's, and it must be an aggregate or a join to succeed. An error
  // says in a sentence what the engine cannot do.
  absl::StatusOr<std::string> (*translate)(const Plan& top) = nullptr;

  // Checks what it can, but submits nothing yet. `delegate` need not be trustworthy.
  absl::StatusOr<std::unique_ptr<RemoteJob>> (*open)(const Plan& delegate,
                                                     const ConnectorContext& context) = nullptr;
};

// Makes an engine known to the binder, the planner and workers. Define one as a constant at
// namespace scope.
struct EngineRegistration {
  EngineRegistration(EngineType type, EngineWrapper wrapper) {
    type.options.push_back({.name = "host",
                            .summary =
                                "The worker that feeds it and collects its results. Default: "
                                "the cloud worker at the end of the routes."});
    wrapper.name = type.name;
    Registry<EngineType>::Add(std::move(type));
    Registry<EngineWrapper>::Add(std::move(wrapper));
  }
};

}  // namespace nes
