// The terminal on standard error.
#pragma once

#include <cstddef>

namespace nes {

// Whether there is one, and it can erase a line.
bool TerminalCanRedraw();

// Erases whatever the cursor's line holds, if the terminal can.
void ClearTerminalLine();

// In characters.
size_t TerminalWidth();

}  // namespace nes
