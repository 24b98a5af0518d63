#pragma once

#include <map>
#include <string>

#include "absl/time/time.h"

#include "nes-coordinator/moving/mover.h"

namespace nes {

struct OverloadPolicy {
  double share = 0.9;                                  // Of a worker's threads.
  absl::Duration duration = absl::InfiniteDuration();  // For which they must stay that busy.
};

// Moves the operators of one live query after another off a worker that stays overloaded, the
// heaviest first. Not safe for concurrent use.
class OverloadWatch {
 public:
  // `mover` must outlive it.
  OverloadWatch(const Mover& mover, OverloadPolicy policy) : mover_(mover), policy_(policy) {}

  // Call it about once a second.
  void Look();

 private:
  void Relieve(const std::string& worker) const;

  const Mover& mover_;
  const OverloadPolicy policy_;
  std::map<std::string, absl::Time> overloaded_since_;
};

}  // namespace nes
