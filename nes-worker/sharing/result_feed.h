#pragma once

#include <functional>
#include <memory>
#include <utility>

#include "nes-common/data/schema.h"
#include "nes-runtime/dataflow/feed.h"
#include "nes-worker/sharing/stage_output.h"

namespace nes {

// One dataflow's place in a stage's output.
struct ResultCursor {
  StageOutput::Entrance entrance;
  Schema schema;
  bool has_states = false;
  // Rows that start earlier are left out. Set it before the feed starts, and only if they have
  // starts.
  Ticks whole_from = kStartOfTime;
  // Called when the dataflow is drained, under its lock. It must see to it that the reader ends.
  std::function<void(std::weak_ptr<ResultCursor>)> on_drain;
};

std::unique_ptr<Feed> MakeResultFeed(std::shared_ptr<ResultCursor> cursor);

}  // namespace nes
