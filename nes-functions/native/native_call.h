// How generated code calls plain C++. Most functions need not see this: native_function.h derives
// it from their C++ signature.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <type_traits>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"

#include "nes-common/data/arena.h"
#include "nes-common/data/constant.h"
#include "nes-common/data/text.h"

namespace nes {

// Any value as generated code exchanges it: an integer widened to 64 bits, a double, or a Text.
using Word = std::array<uint64_t, 2>;

// `Stored` is a Text or an arithmetic type.
template <typename Stored>
Word ToWord(Stored value) {
  if constexpr (std::is_same_v<Stored, Text>) {
    return std::bit_cast<Word>(value);
  } else if constexpr (std::is_floating_point_v<Stored>) {
    return {std::bit_cast<uint64_t>(static_cast<double>(value)), 0};
  } else {
    return {static_cast<uint64_t>(value), 0};
  }
}

template <typename Stored>
Stored FromWord(const Word& word) {
  if constexpr (std::is_same_v<Stored, Text>) {
    return std::bit_cast<Text>(word);
  } else if constexpr (std::is_floating_point_v<Stored>) {
    return static_cast<Stored>(std::bit_cast<double>(word[0]));
  } else {
    return static_cast<Stored>(word[0]);
  }
}

// A text is copied to `arena`.
Word ToWord(const Constant& value, Arena& arena);

// No function makes a longer text.
inline constexpr size_t kLongestText = size_t{16} << 20;

// Fails if `size` is beyond that. A function whose result can be many times its input asks first.
absl::Status CheckTextSize(size_t size);

// The arguments and the result of a call. One object serves all calls for a batch of rows.
struct NativeCall {
  static constexpr size_t kMostArguments = 8;
  static constexpr size_t kTextBytesPerBatch = size_t{1} << 30;

  explicit NativeCall(Arena& texts) : arena(&texts) {}

  // To zero or an empty text, which is what a call gives that fails or returns NULL.
  void ClearResult(Type type) {
    result = IsStoredAsText(type) ? ToWord(Text()) : Word();
    is_null = false;
  }

  // Makes the result a text of `size` bytes, for the caller to fill. If that would break a limit,
  // the call fails and this returns null.
  char* AllocateResult(size_t size);

  void ReturnCopyOf(absl::string_view text);

  std::array<Word, kMostArguments> arguments{};
  Word result{};
  bool is_null = false;
  absl::Status status;  // An error fails the query.
  Arena* arena;
  size_t text_bytes_left = kTextBytesPerBatch;
};

struct NativeFunction {
  Type result = Type::kNull;
  bool may_return_null = false;
  // Holds whatever was prepared. Many threads run it at once.
  std::function<void(NativeCall&)> run;
};

}  // namespace nes
