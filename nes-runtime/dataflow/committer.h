#pragma once

#include <cstdint>
#include <vector>

#include "nes-runtime/dataflow/feed.h"

namespace nes {

struct PipelineState;

// Has a dataflow cut now and then, and makes each cut last.
class Committer {
 public:
  // What has retired since the last cut.
  struct Epoch {
    uint64_t rows = 0;
    bool is_last = false;
  };

  virtual ~Committer() = default;

  // From now on it calls `wake` when IsDue or is_settled may have become true.
  virtual void Start(Wake wake) = 0;

  // These are quick, and called under the dataflow's lock.
  virtual bool IsDue(Epoch epoch) = 0;
  virtual bool is_settled() const = 0;  // Whether all its commits are on disk.

  // At a cut. The next epoch runs while this one is written.
  virtual void Commit(Thread& thread, const std::vector<PipelineState>& states) = 0;
};

}  // namespace nes
