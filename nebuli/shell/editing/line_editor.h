#pragma once

#include <functional>
#include <memory>

#include "absl/strings/string_view.h"

#include "nebuli/shell/editing/completion.h"
#include "nebuli/shell/input/line_source.h"

namespace nes {

struct EditorHooks {
  std::function<void()> on_idle;
  // Takes the statement on either side of the cursor.
  std::function<Completion(absl::string_view before, absl::string_view after)> complete;
};

// Has the C library read characters as UTF-8. REQUIRES: the process has no other thread yet.
void UseUtf8Locale();

// Reads lines from the terminal on standard input and standard error, with prompts, editing,
// history and completion. The terminal has its own settings except during Read, and gets them back
// if the process crashes. At most one exists at a time. `signals` must outlive it.
std::unique_ptr<LineSource> MakeLineEditor(Signals& signals, EditorHooks hooks);

}  // namespace nes
