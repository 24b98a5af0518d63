#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "absl/status/status.h"

struct history;

namespace nes {

// The last thousand entries typed into the shell, kept in $XDG_STATE_HOME/nebuli/history, which
// only its owner can read.
class HistoryFile {
 public:
  // Loads the file, if there is one.
  HistoryFile();

  // For libedit.
  struct history* entries() const { return entries_.get(); }

  // Saves at once, and keeps what other shells have saved meanwhile. After an error the entry is
  // still among `entries()`.
  absl::Status Add(const std::string& entry);

 private:
  using Entries = std::unique_ptr<struct history, void (*)(struct history*)>;

  Entries Load() const;

  std::filesystem::path path_;  // Empty if the user has no home.
  Entries entries_;
};

}  // namespace nes
