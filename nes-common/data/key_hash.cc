#include "nes-common/data/key_hash.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <type_traits>

#include "absl/numeric/int128.h"

#include "nes-common/data/type_dispatch.h"

namespace nes {
namespace {

// The fractional parts of the golden ratio, pi and e.
constexpr uint64_t kMultiplier = 0x9E3779B97F4A7C15ULL;
constexpr uint64_t kSeed = 0x243F6A8885A308D3ULL;
constexpr uint64_t kNullWord = 0xB7E151628AED2A6AULL;

// Folds the two halves of a wide product, so that each bit of `word` reaches all of the result.
uint64_t Mix(uint64_t hash, uint64_t word) {
  const absl::uint128 product = absl::uint128(hash ^ word) * kMultiplier;
  return absl::Uint128High64(product) ^ absl::Uint128Low64(product);
}

uint64_t Add(uint64_t hash, Text text) {
  hash = Mix(hash, text.size);
  for (; text.size >= 8; text.data += 8, text.size -= 8) hash = Mix(hash, LoadWord(text.data));
  return Mix(hash, LoadWord(text.data) & ((uint64_t{1} << (8 * text.size)) - 1));
}

template <typename Number>
uint64_t Add(uint64_t hash, Number number) {
  if constexpr (std::is_integral_v<Number>) {
    return Mix(hash, static_cast<uint64_t>(number));
  } else {
    // Adding zero turns -0.0 into 0.0.
    return Mix(hash, std::isnan(number) ? 1 : std::bit_cast<uint64_t>(number + 0.0));
  }
}

template <typename Stored>
void AddColumn(ColumnData column, size_t row, absl::Span<uint64_t> hashes) {
  const Stored* const values = column.As<Stored>();
  if (column.validity == nullptr) {
    for (uint64_t& hash : hashes) hash = Add(hash, values[row++]) | 1;
    return;
  }
  for (uint64_t& hash : hashes) {
    // Both are computed, since scattered NULLs would mispredict a branch.
    const std::array choices = {Add(hash, values[row]), Mix(hash, kNullWord)};
    hash = choices[column.IsNull(row++) ? 1 : 0] | 1;
  }
}

}  // namespace

void HashKeys(absl::Span<const Column> keys, absl::Span<const ColumnData> columns, size_t first,
              absl::Span<uint64_t> hashes) {
  std::ranges::fill(hashes, kSeed);
  for (size_t index = 0; index < keys.size(); ++index) {
    DispatchOnStorage(keys[index].type,
                      [&]<typename Stored>() { AddColumn<Stored>(columns[index], first, hashes); });
  }
}

}  // namespace nes
