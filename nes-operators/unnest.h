#pragma once

#include <memory>

#include "nes-plan/operators/unnest.h"
#include "nes-runtime/dataflow/expander.h"

namespace nes {

std::unique_ptr<Expander> MakeUnnest(const plan::Unnest& unnest, const Schema& input);

}  // namespace nes
