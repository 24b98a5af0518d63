#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "nes-runtime/dataflow/committer.h"
#include "nes-runtime/io_pool.h"
#include "nes-runtime/journal/outbox.h"

namespace nes {

// Adds the places of a dataflow's inputs, and its state.
using SaveDataflow =
    std::function<void(Thread& thread, const std::vector<PipelineState>& states, Transaction&)>;

// Commits as soon as live output is waiting, and other output within about a second. Without
// output it takes its time, the more so the larger the state, since every input can be read again.
// Cuts take at most a quarter of the time, unless the output piles up. `state_bytes` is the size of
// the state that it restarts with. `journal` and `io` must outlive it.
std::unique_ptr<Committer> MakePacedCommitter(Journal& journal, IoPool& io,
                                              std::vector<std::shared_ptr<Outbox>> outboxes,
                                              SaveDataflow save, uint64_t state_bytes);

}  // namespace nes
