#pragma once

#include <iterator>
#include <list>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <variant>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/string_view.h"

#include "nes-operators/runs/run_logic.h"
#include "nes-operators/saved_state.h"

namespace nes {

template <typename Note>
struct OpenRun {
  std::string key;
  std::list<Ticks>::iterator start;
  Ticks last = 0;
  std::unique_ptr<GroupTable> state;
  Note note;  // For its owner. It is not saved.
  MemoryCharge charge;
};

// The open run of each key, ordered by its last row. Times must not decrease from call to call, so
// plain lists stay sorted.
template <typename Note = std::monostate>
class OpenRuns {
 public:
  using Run = OpenRun<Note>;
  using Position = typename std::list<Run>::iterator;

  bool empty() const { return by_last_.empty(); }

  // The run whose last row is the oldest. REQUIRES: !empty().
  Position stalest() { return by_last_.begin(); }

  // The least start, and the least time of a last row. Nothing if no run is open.
  std::optional<Period> LeastTimes() const {
    if (empty()) return std::nullopt;
    return Period{.start = starts_.front(), .end = by_last_.front().last};
  }

  std::optional<Position> Find(absl::string_view key) const {
    const auto found = by_key_.find(key);
    return found == by_key_.end() ? std::nullopt : std::optional(found->second);
  }

  // REQUIRES: the key has no open run.
  Position Open(absl::string_view key, Ticks start, std::unique_ptr<GroupTable> state) {
    by_last_.push_back({.key = std::string(key),
                        .start = starts_.insert(starts_.end(), start),
                        .last = start,
                        .state = std::move(state),
                        .charge = MemoryCharge(kRunBytes + key.size())});
    return by_key_.emplace(by_last_.back().key, std::prev(by_last_.end())).first->second;
  }

  void Extend(Position run, Ticks last) {
    by_last_.splice(by_last_.end(), by_last_, run);
    run->last = last;
  }

  void Close(Position run) {
    starts_.erase(run->start);
    by_key_.erase(run->key);
    by_last_.erase(run);
  }

  void Save(const GroupTableFactory& tables, StateWriter& writer) const {
    for (const Run& run : by_last_) {
      writer.BeginEntry();
      writer.WriteBytes(run.key);
      writer.WriteNumber(*run.start);
      writer.WriteNumber(run.last);
      tables.Save(*run.state, writer);
    }
    writer.EndList();
  }

  void Restore(const GroupTableFactory& tables, StateReader& reader) {
    while (reader.HasEntry()) {
      const std::string key(reader.ReadBytes());
      const Ticks start = reader.ReadNumber();
      const Ticks last = reader.ReadNumber();
      if (!reader.Expect(!by_key_.contains(key))) return;
      Extend(Open(key, start, tables.Restore(reader)), last);
    }
    starts_.sort();
  }

 private:
  // With its places in the containers.
  static constexpr size_t kRunBytes = sizeof(Run) + sizeof(GroupTable) + 128;

  std::list<Run> by_last_;
  std::list<Ticks> starts_;
  absl::flat_hash_map<absl::string_view, Position> by_key_;
};

}  // namespace nes
