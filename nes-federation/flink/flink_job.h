#pragma once

#include <memory>
#include <vector>

#include "nes-federation/wrapper.h"

namespace nes::flink {

std::vector<OptionDeclaration> JobOptions();

// See EngineWrapper::open.
absl::StatusOr<std::unique_ptr<RemoteJob>> OpenJob(const Plan& delegate,
                                                   const ConnectorContext& context);

}  // namespace nes::flink
