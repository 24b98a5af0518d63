// How an input says, after a restart, how far it had come.
#pragma once

#include <memory>

#include "nes-runtime/dataflow/feed.h"

namespace nes {

// It has no rows.
std::unique_ptr<Task> MakeProgressTask(Progress progress);

// In place of an input that had ended with that progress.
std::unique_ptr<Feed> MakeEndedFeed(Progress progress);

}  // namespace nes
