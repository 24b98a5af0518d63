#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"

namespace nes {

// The shell's own commands, which are no SQL.
std::vector<std::string> CommandNames();

// One statement or command.
struct Entry {
  std::string text;
  bool is_command = false;
  size_t lines_before = 0;  // In the whole input.
};

// Cuts the shell's input into entries. A statement ends at a `;` outside quotes and comments, and a
// command also at the end of its line.
class Splitter {
 public:
  // `line` ends in a line feed. Returns the entries that it completes.
  std::vector<Entry> Add(absl::string_view line);

  // The statement or comment that has begun but not ended. Empty if there is none.
  const Entry& unfinished() const { return entry_; }

  // What would end the quote or comment that is open. Empty if none is.
  absl::string_view closer() const { return closer_; }

  Entry TakeUnfinished();

 private:
  // The length of the next step through `rest`, which is not empty.
  size_t Scan(absl::string_view rest);

  Entry entry_;
  bool has_content_ = false;  // It is more than comments.
  absl::string_view closer_;
  size_t lines_ = 0;
};

}  // namespace nes
