#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/string_view.h"

#include "nes-common/data/arena.h"
#include "nes-connectors/json/key_paths.h"

namespace nes {

// Looks up the keys of one block. Records mostly list their keys in one order, so it first tries
// the key that followed the previous one last time, which takes a word's comparison and no hash.
class KeyPredictor {
 public:
  // The arguments, and the keys that are looked up, must outlive the predictor.
  KeyPredictor(const KeyPaths& paths, Arena& arena) : paths_(paths), arena_(arena) {}

  void BeginRecord() { previous_ = 0; }

  // `key` points past the opening quote of a whole JSON string, in text with padding.
  KeyPaths::Match Find(KeyPaths::Path parent, const char* key) {
    uint32_t& next = known_[previous_].next;
    const bool is_expected =
        known_[next].parent == parent && StartsWith(key, known_[next].spelling);
    previous_ = is_expected ? next : Learn(parent, key);
    return known_[previous_].match;
  }

  // See MemberTable.
  const std::string& stray_key() const { return stray_key_; }

 private:
  struct KnownKey {
    absl::string_view spelling;  // As in the data, with the closing quote.
    KeyPaths::Path parent = KeyPaths::kUnwanted;
    KeyPaths::Match match;
    uint32_t next = 0;
  };

  // Reads at most a word past the first difference, so never far past the key's own end.
  static bool StartsWith(const char* key, absl::string_view spelling) {
    size_t offset = 0;
    for (; spelling.size() - offset > sizeof(uint64_t); offset += sizeof(uint64_t)) {
      if (LoadWord(key + offset) != LoadWord(spelling.data() + offset)) return false;
    }
    const uint64_t difference = LoadWord(key + offset) ^ LoadWord(spelling.data() + offset);
    return difference << (64 - 8 * (spelling.size() - offset)) == 0;
  }

  // Returns the key's place in `known_`, and expects it after the previous key from now on.
  uint32_t Learn(KeyPaths::Path parent, const char* key);

  const KeyPaths& paths_;
  Arena& arena_;
  std::vector<KnownKey> known_ = {KnownKey()};  // The first stands for the start of a record.
  absl::flat_hash_map<std::pair<KeyPaths::Path, absl::string_view>, uint32_t> places_;
  uint32_t previous_ = 0;
  std::string scratch_;
  std::string stray_key_;
};

}  // namespace nes
