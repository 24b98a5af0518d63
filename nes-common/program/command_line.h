// What the three programs' command lines have in common.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "absl/status/status.h"

namespace CLI {
class App;
}  // namespace CLI

namespace nes {

// Adds --config, a YAML file that maps the names of the program's other flags to their values. A
// flag on the command line wins over the file.
void AddConfigFlag(CLI::App& program);

// Adds --plugin, which loads each file as the command line is parsed.
void AddPluginFlag(CLI::App& program);

// Adds a flag that takes a size, such as "10 MB".
void AddSizeFlag(CLI::App& program, const std::string& name, uint64_t& bytes,
                 const std::string& summary);

// Returns the exit status if the program should end now, after --help or a mistake.
std::optional<int> ParseCommandLine(CLI::App& program, int count, char** arguments);

// Prints an error to standard error. Returns the exit status for it: 0 or 1.
int ExitStatusFor(const absl::Status& status);

}  // namespace nes
