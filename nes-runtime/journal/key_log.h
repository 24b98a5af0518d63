#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"

#include "nes-runtime/journal/journal.h"

namespace nes {

// The keys of a source's latest messages, so that it knows them again after a restart. Not safe for
// concurrent use.
class KeyLog {
 public:
  // It keeps at least so many.
  KeyLog(std::string name, size_t capacity) : name_(std::move(name)), capacity_(capacity) {}

  // Call it first. The oldest key comes first.
  absl::StatusOr<std::vector<uint64_t>> Load(const Journal& journal);

  // `block` is the one that brought them.
  void Append(uint64_t block, absl::Span<const uint64_t> keys, Transaction& transaction);

 private:
  struct Entry {
    uint64_t block = 0;
    size_t keys = 0;
  };

  const std::string name_;
  const size_t capacity_;
  std::deque<Entry> entries_;
  size_t keys_ = 0;
};

}  // namespace nes
