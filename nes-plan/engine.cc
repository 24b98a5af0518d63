#include "nes-plan/engine.h"

#include <utility>

#include "nes-common/registry.h"
#include "nes-common/status.h"

namespace nes {

absl::StatusOr<Engine> Engine::Make(Name name, absl::string_view type, Options::Values given) {
  NES_ASSIGN_OR_RETURN(const EngineType* declared,
                       Registry<EngineType>::Get(type, "type of engine"));
  NES_ASSIGN_OR_RETURN(Options options, Options::Make(declared->options, std::move(given)));
  return Engine{std::move(name), declared->name, std::move(options)};
}

}  // namespace nes
