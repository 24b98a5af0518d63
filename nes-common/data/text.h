// A text value as columns and generated code hold it.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "absl/strings/string_view.h"

namespace nes {

// How far past its end any Text may be read. Parsers and comparisons load whole words or vectors
// and mask off the excess, which saves them a branch on the length.
inline constexpr size_t kTextPadding = 64;

inline constexpr std::array<char, kTextPadding> kNoText{};

// A 16-byte view of bytes that someone else owns, followed by kTextPadding readable bytes.
struct Text {
  const char* data = kNoText.data();
  uint64_t size = 0;

  absl::string_view view() const { return {data, size}; }
};

// The eight bytes at `bytes` as a little-endian word.
inline uint64_t LoadWord(const char* bytes) {
  uint64_t word = 0;
  std::memcpy(&word, bytes, sizeof(word));
  return word;
}

inline constexpr size_t kCopySlack = 32;
static_assert(kCopySlack <= kTextPadding);

// Returns the end of the copy, and may overwrite kCopySlack bytes from there on. That spares a
// short text the call, and the branches on its size.
inline char* CopyLoosely(Text text, char* destination) {
  if (text.size <= kCopySlack) [[likely]] {
    // The bytes after the text may be those of the destination.
    std::memmove(destination, text.data, kCopySlack);
  } else {
    std::memcpy(destination, text.data, text.size);
  }
  return destination + text.size;
}

}  // namespace nes
