#pragma once

#include <map>
#include <set>
#include <string>

#include "absl/strings/cord.h"

#include "nes-runtime/input/source_feed.h"

namespace nes {

// See Plan::label.
using Labels = std::set<std::string>;

// What one generation of a query leaves to the next, by label. Whatever is missing had ended.
struct Estate {
  std::map<std::string, Bookmark> sources;
  std::map<std::string, absl::Cord> states;  // Cheap to copy.

  void Add(Estate other) {
    sources.merge(other.sources);
    states.merge(other.states);
  }
};

}  // namespace nes
