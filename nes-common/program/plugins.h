// Shared libraries that add to the registries. A plugin is known by its name and version together,
// as in "modbus 1.0".
#pragma once

#include <set>
#include <string>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"

namespace nes {

// Refuses a library that was built for another release before any of its code runs. After an error
// the process must end. REQUIRES: no other thread reads a registry.
absl::Status LoadPlugin(const std::string& path);

const std::set<std::string>& LoadedPlugins();

// The plugin that an entry of a registry came from. Empty if it is built in.
std::string PluginOf(const void* entry);

// These two are for the registries.
void NoteRegistration(const void* entry);
void RefuseTakenName(absl::string_view name);

}  // namespace nes
