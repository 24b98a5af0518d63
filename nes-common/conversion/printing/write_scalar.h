// Numbers and times as text, into memory that has room for them. Each function returns the end of
// what it wrote, and may overwrite any of the kScalarRoom bytes from `output` on.
#pragma once

#include <cstddef>
#include <cstdint>

namespace nes {

inline constexpr size_t kScalarRoom = 48;

char* WriteInteger(uint64_t value, char* output);
char* WriteInteger(int64_t value, char* output);

// The shortest text that reads back exactly, with at least one decimal: 49.0, 0.1, 1e+20, nan.
char* WriteFloat(float value, char* output);
char* WriteFloat(double value, char* output);

// 2026-03-01T10:00:00Z, with a fraction of three or six digits only if there is one.
char* WriteTimestamp(int64_t microseconds, char* output);

// Nothing, or a point and three or six digits. REQUIRES: less than a second.
char* WriteFraction(uint32_t microseconds, char* output);

}  // namespace nes
