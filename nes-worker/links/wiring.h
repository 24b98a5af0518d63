#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"

#include "grpc/worker_control.pb.h"
#include "nes-worker/fragment/fragment.h"
#include "nes-worker/links/channel_outlet.h"
#include "nes-worker/resources.h"

namespace nes {

// Opens the channels of one generation of a query, or of one stage.
struct Wiring {
  const WorkerResources& resources;
  const proto::Prepare& request;  // For the peers' addresses.
  QueryId owner{};
  uint32_t generation = 0;
  FragmentStore* store = nullptr;  // Null unless the query is durable.

  // For the fragment's pipeline with that index.
  absl::StatusOr<std::unique_ptr<Feed>> OpenFeed(const plan::Receive& receive,
                                                 size_t pipeline) const;

  // The traffic must outlive the outlets.
  absl::StatusOr<Outlets> OpenOutlets(
      const plan::Send& send, const Schema& schema,
      absl::FunctionRef<Traffic&(const std::string& receiver)> traffic_to) const;
};

}  // namespace nes
