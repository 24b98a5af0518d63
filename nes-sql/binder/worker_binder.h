#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"

#include "nes-common/options.h"
#include "nes-sql/catalog.h"
#include "nes-sql/tree/statement.h"

namespace nes::sql {

// What may follow CREATE WORKER in SET(...).
std::vector<OptionDeclaration> WorkerOptions();

// Checks the name and the settings. Each downstream worker must be one of `workers`.
absl::StatusOr<WorkerDescription> BindWorker(const CreateWorker& create,
                                             absl::Span<const std::string> workers);

}  // namespace nes::sql
