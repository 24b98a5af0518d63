#pragma once

#include "absl/strings/string_view.h"

namespace nes {

// The last line of the terminal on standard error, while it holds something that is not to stay,
// such as progress or a prompt. It is erased before other output, so that the two never mix. Safe
// for concurrent use.
class TransientLine {
 public:
  // Keeps the line away while `text` is written to `descriptor`.
  class Pause {
   public:
    Pause(int descriptor, absl::string_view text);
    Pause(const Pause&) = delete;
    Pause& operator=(const Pause&) = delete;
    ~Pause();
  };

  // Draws `text`, which must fit the width. Does nothing while other output has an unfinished line,
  // nor once a pipe has been given output, which its reader may print at any time.
  static void Show(absl::string_view text);
  static void Erase();

  // Says whether the cursor's line, which the caller has drawn, is transient.
  static void SetShown(bool is_shown);
  static bool is_shown();
};

}  // namespace nes
