// What the three programs' command lines have in common.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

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

// Adds --credentials, for the folder that `nebuli certs` has made for `holder`, and --insecure.
void AddSecurityFlags(CLI::App& program, const std::string& holder, std::string& credentials,
                      bool& is_insecure);

struct WebFlags {
  std::string address;  // Empty to serve no HTTP.
  std::vector<std::string> origins;
  std::string pages;
};

// Adds --http, --allow-origin and --pages.
void AddWebFlags(CLI::App& program, WebFlags& flags);

// Adds a flag that takes a size, such as "10 MB".
void AddSizeFlag(CLI::App& program, const std::string& name, uint64_t& bytes,
                 const std::string& summary);

// Returns the exit status if the program should end now, after --help or a mistake.
std::optional<int> ParseCommandLine(CLI::App& program, int count, char** arguments);

// Prints an error to standard error. Returns the exit status for it: 0 or 1.
int ExitStatusFor(const absl::Status& status);

}  // namespace nes
