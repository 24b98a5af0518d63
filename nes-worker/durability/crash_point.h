// Fault injection: a real crash at a chosen place, however small the input.
#pragma once

#include <cstdint>
#include <memory>

#include "nes-runtime/dataflow/committer.h"
#include "nes-runtime/journal/journal.h"

namespace nes {

// Commits after every task, and waits for the disk. The process is killed when that has happened
// `commits` times in all.
std::unique_ptr<Committer> CrashAfter(uint64_t commits, std::unique_ptr<Committer> committer,
                                      Journal& journal);

}  // namespace nes
