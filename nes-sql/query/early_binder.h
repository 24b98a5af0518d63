// The option by which a query's last aggregate reports on its open windows too.
#pragma once

#include "absl/status/statusor.h"
#include "absl/time/time.h"

#include "nes-common/options.h"
#include "nes-plan/plan.h"
#include "nes-sql/tree/query.h"

namespace nes::sql {

OptionDeclaration ReportEveryOption();

// With a last column `final`, unless the select list has IS_FINAL() already.
Block MarkFinalRows(Block block);

// `rows` is the plan of such a block.
absl::StatusOr<Plan> ReportEarly(const Plan& rows, absl::Duration interval);

}  // namespace nes::sql
