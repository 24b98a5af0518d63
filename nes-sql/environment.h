#pragma once

#include <string>
#include <vector>

#include "nes-plan/inspector.h"

namespace nes::sql {

// What the binder needs to know of the cluster.
struct Environment {
  std::vector<std::string> workers;
  std::vector<std::string> placements;
  Inspector* inspector = nullptr;  // Not owned. Without one, globs and inference are refused.
};

}  // namespace nes::sql
