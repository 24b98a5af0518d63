#pragma once

#include <memory>
#include <mutex>
#include <string>

#include "nes-common/data/schema.h"
#include "nes-runtime/dataflow/feed.h"
#include "nes-worker/sharing/result_codec.h"

namespace nes {

// One query's place in a shared operator's output. Safe for concurrent use.
class ResultCursor {
 public:
  struct Terms {
    Schema schema;                    // Its first column is where a row's window or slice starts.
    Progress initial;                 // That the operator had before `reader` was added.
    Ticks whole_from = kStartOfTime;  // Rows that start earlier are left out.
    bool has_partial_states = false;
  };

  ResultCursor(std::unique_ptr<SharedResults::Reader> reader, Terms terms)
      : reader_(std::move(reader)), terms_(std::move(terms)) {}

  // The feed ends after what has been published so far, and the batches of `farewell`. Does not
  // wake it.
  void EndHere(bool is_suspended, std::string farewell = "");

  static std::unique_ptr<Feed> MakeFeed(std::shared_ptr<ResultCursor> cursor);

 private:
  class ResultFeed;

  const std::unique_ptr<SharedResults::Reader> reader_;
  const Terms terms_;

  std::mutex mutex_;
  bool is_suspended_ = false;
  std::string farewell_;
};

}  // namespace nes
