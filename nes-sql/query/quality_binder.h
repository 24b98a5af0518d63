#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "absl/types/span.h"

#include "nes-plan/plan.h"
#include "nes-plan/quality/quality.h"
#include "nes-sql/tree/setting.h"

namespace nes::sql {

// Takes what QualityOptions has among a query's `settings`, whose checked values are `options`.
absl::StatusOr<Quality> BindQuality(absl::Span<const Setting> settings, const Options& options,
                                    const Plan& plan);

// A note for a query whose aggregates could be partial without saying so. Otherwise it is empty.
std::string NoteUnmarkedShedding(const Quality& quality, const Plan& plan);

}  // namespace nes::sql
