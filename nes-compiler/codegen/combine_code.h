// The loop that probes a GroupTable and updates an aggregate's states, both inline.
#pragma once

#include <cstdint>

#include "nes-common/data/batch.h"
#include "nes-compiler/backend/ir_builder.h"
#include "nes-compiler/codegen/kernel_data.h"
#include "nes-operators/group_layout.h"
#include "nes-plan/operators/aggregate.h"

namespace nes {

// See Combiner::Combine.
using CombineKernel = uint64_t (*)(const KernelWord* parameters, KernelContext* context,
                                   const ColumnData* columns, const uint64_t* hashes,
                                   uint64_t begin, uint64_t end, const GroupTableView* table);

inline constexpr const char* kCombineFunction = "combine";

void GenerateCombine(const Aggregate& aggregate, IrBuilder& ir, KernelData& data);

}  // namespace nes
