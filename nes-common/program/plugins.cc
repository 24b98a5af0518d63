#include "nes-common/program/plugins.h"

#include <dlfcn.h>

#include <filesystem>
#include <fstream>
#include <map>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"

#include "nes-common/status.h"
#include "nes-common/suggestion.h"
#include "nes-common/version.h"

namespace nes {
namespace {

struct Plugins {
  std::set<std::string> loaded;
  std::map<const void*, std::string> origins;  // By entry.
  std::string loading;                         // Empty unless one is being loaded.
  std::string taken_name;
};

Plugins& ProcessPlugins() {
  static auto& plugins = *new Plugins();
  return plugins;
}

// What NES_PLUGIN has put in the library: the release, and the plugin's name and version.
absl::StatusOr<std::vector<std::string>> ReadLabel(const std::string& path) {
  std::error_code error;
  std::ifstream file;
  if (std::filesystem::is_regular_file(path, error)) file.open(path, std::ios::binary);
  if (!file.is_open()) return InvalidInput("It is no file that can be read. Check the path.");
  constexpr size_t kParts = 4;
  for (std::string text; std::getline(file, text, '\0');) {
    const size_t start = text.find(NES_PLUGIN_MARK "|");
    if (start == std::string::npos) continue;
    const std::vector<std::string> parts = absl::StrSplit(text.substr(start), '|');
    if (parts.size() == kParts) return std::vector(parts.begin() + 1, parts.end());
  }
  return InvalidInput("It is no plugin: one of its sources must have NES_PLUGIN(name, version).");
}

absl::Status Load(const std::string& path) {
  NES_ASSIGN_OR_RETURN(const std::vector<std::string> label, ReadLabel(path));
  if (label[0] != NES_VERSION) {
    return InvalidInput(
        "It was built for NebulaStream %s, and this is %s. Build it again with these headers.",
        Excerpt(label[0]), NES_VERSION);
  }
  Plugins& plugins = ProcessPlugins();
  const std::string name = absl::StrCat(label[1], " ", label[2]);
  if (!plugins.loaded.insert(name).second) return InvalidInput("`%s` is loaded already.", name);

  plugins.loading = name;
  // Without a folder in the path, the loader would search its own.
  const void* library = dlopen(std::filesystem::absolute(path).c_str(), RTLD_NOW | RTLD_LOCAL);
  plugins.loading.clear();
  // NOLINTNEXTLINE(concurrency-mt-unsafe): the C library keeps the message for each thread.
  if (library == nullptr) return InvalidInput("%s.", dlerror());
  if (plugins.taken_name.empty()) return absl::OkStatus();
  return InvalidInput("It adds `%s`, which exists already. Rename that.", plugins.taken_name);
}

}  // namespace

absl::Status LoadPlugin(const std::string& path) {
  return WithContext(Load(path), absl::StrCat("Cannot load the plugin '", path, "'"));
}

const std::set<std::string>& LoadedPlugins() { return ProcessPlugins().loaded; }

std::string PluginOf(const void* entry) {
  const std::map<const void*, std::string>& origins = ProcessPlugins().origins;
  const auto found = origins.find(entry);
  return found == origins.end() ? "" : found->second;
}

void NoteRegistration(const void* entry) {
  Plugins& plugins = ProcessPlugins();
  if (!plugins.loading.empty()) plugins.origins[entry] = plugins.loading;
}

void RefuseTakenName(absl::string_view name) {
  Plugins& plugins = ProcessPlugins();
  NES_CHECK(!plugins.loading.empty());
  plugins.taken_name = std::string(name);
}

}  // namespace nes
