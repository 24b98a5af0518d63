#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <utility>
#include <vector>

namespace nes {

// Changes to a Journal that survive a crash together or not at all.
struct Transaction {
  enum class Kind : uint8_t { kPut, kEraseBelow, kErasePrefix };

  struct Change {
    Kind kind = Kind::kPut;
    std::string name;
    uint64_t number = 0;
    std::string value;
  };

  std::vector<Change> changes;
  std::vector<std::function<void()>> sequels;

  void Put(std::string name, uint64_t number, std::string value) {
    changes.push_back({Kind::kPut, std::move(name), number, std::move(value)});
  }

  void EraseBelow(std::string name, uint64_t number) {
    changes.push_back({.kind = Kind::kEraseBelow, .name = std::move(name), .number = number});
  }

  void ErasePrefix(std::string prefix) {
    changes.push_back({.kind = Kind::kErasePrefix, .name = std::move(prefix)});
  }

  // For whatever must not happen before the changes are on disk. It is called on the journal's
  // thread, and never if they cannot be written.
  void Then(std::function<void()> sequel) { sequels.push_back(std::move(sequel)); }
};

}  // namespace nes
