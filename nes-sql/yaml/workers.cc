#include "nes-sql/yaml/workers.h"

#include <map>
#include <set>
#include <utility>

#include "nes-sql/yaml/fields.h"

namespace nes::sql::yaml {
namespace {

// Each worker's downstream workers, as they were written.
using Links = std::map<std::string, absl::Span<const TreeNode>>;

// A depth-first search with a stack of its own, since a chain of workers may be long.
absl::Status CheckForCycles(const Links& links) {
  std::set<std::string> visited;
  std::set<std::string> on_path;
  for (const auto& start : links) {
    if (!visited.insert(start.first).second) continue;
    on_path.insert(start.first);
    std::vector<std::pair<std::string, absl::Span<const TreeNode>>> path = {start};
    while (!path.empty()) {
      auto& [sender, remaining] = path.back();
      if (remaining.empty()) {
        on_path.erase(sender);
        path.pop_back();
        continue;
      }
      const TreeNode& receiver = remaining.front();
      remaining.remove_prefix(1);
      if (on_path.contains(receiver.text)) {
        return ErrorAt(receiver.location,
                       "The link from `%s` to `%s` closes a cycle. Remove one of its links.",
                       sender, receiver.text);
      }
      if (links.contains(receiver.text) && visited.insert(receiver.text).second) {
        on_path.insert(receiver.text);
        path.emplace_back(receiver.text, links.at(receiver.text));
      }
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status AddWorkers(absl::Span<const TreeNode> entries, Script& script) {
  Links links;
  bool is_tuned = false;
  for (const TreeNode& entry : entries) {
    NES_ASSIGN_OR_RETURN(
        const Fields fields,
        Fields::Read(entry, "a worker",
                     {"host", "data_address", "max_operators", "downstream", "tier", "cpu",
                      "memory", "location", "latency", "bandwidth", "config"}));
    CreateWorker create{.if_exists = IfExists::kFailIfDifferent};
    NES_ASSIGN_OR_RETURN(create.name, fields.GetName("host"));
    const std::string& name = create.name.name.spelling;
    if (links.contains(name)) {
      return ErrorAt(create.name.location, "There is already a worker `%s`. Remove one.", name);
    }
    NES_ASSIGN_OR_RETURN(links[name], fields.GetScalars("downstream"));
    for (const char* key : {"data_address", "max_operators", "downstream", "tier", "cpu", "memory",
                            "location", "latency", "bandwidth"}) {
      NES_RETURN_IF_ERROR(fields.AddSetting(key, create.settings));
    }
    NES_ASSIGN_OR_RETURN(const bool has_config, fields.HasMap("config"));
    is_tuned = is_tuned || has_config;
    script.statements.emplace_back(std::move(create));
  }
  if (is_tuned) script.notes.emplace_back("A worker's `config` is accepted, but changes nothing.");
  return CheckForCycles(links);
}

}  // namespace nes::sql::yaml
