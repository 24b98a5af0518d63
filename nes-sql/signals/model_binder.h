#pragma once

#include <memory>

#include "nes-plan/model.h"
#include "nes-sql/environment.h"
#include "nes-sql/tree/statement.h"

namespace nes::sql {

// Has the worker that holds the file read it, and checks the columns against it.
absl::StatusOr<std::shared_ptr<const Model>> BindModel(const CreateModel& create,
                                                       const Environment& environment);

}  // namespace nes::sql
