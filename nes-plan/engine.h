// Another stream engine as the binder knows it. nes-federation has the wrappers, which fill this
// registry.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"

#include "nes-common/name.h"
#include "nes-common/options.h"

namespace nes {

struct EngineType {
  std::string name;
  std::string summary;
  std::vector<OptionDeclaration> options;  // With `host`.
};

struct Engine {
  Name name;
  std::string type;
  Options options;

  static absl::StatusOr<Engine> Make(Name name, absl::string_view type, Options::Values given);

  // The worker that deals with it; empty for the default one.
  std::string host() const { return options.Has("host") ? options.GetText("host") : ""; }

  bool operator==(const Engine&) const = default;
};

}  // namespace nes
