#include <algorithm>
#include <list>
#include <numeric>
#include <string>
#include <utility>

#include "absl/container/node_hash_map.h"

#include "nes-common/status.h"
#include "nes-operators/aggregate/table_queue.h"
#include "nes-operators/runs/run_kinds.h"

namespace nes {
namespace {

// Rows are combined into panes, of which each window and each step is a whole number.
class RowWindowLogic final : public RunLogic {
 public:
  RowWindowLogic(RowWindows windows, const Aggregate& aggregate,
                 std::unique_ptr<const Combiner> combiner)
      : RunLogic(aggregate, std::move(combiner)),
        size_(windows.size),
        advance_(windows.advance),
        pane_rows_(std::gcd(size_, advance_)) {}

  void Save(StateWriter& writer) const override {
    for (const auto& [name, key] : keys_) {
      writer.BeginEntry();
      writer.WriteBytes(name);
      SaveKey(key, writer);
    }
    writer.EndList();
  }

  void Restore(StateReader& reader) override {
    while (reader.HasEntry()) {
      const auto [entry, is_new] = keys_.try_emplace(reader.ReadBytes(), tables());
      if (reader.Expect(is_new)) RestoreKey(reader, entry->second);
    }
    starts_.sort();
  }

 private:
  struct Key {
    explicit Key(const GroupTableFactory& tables) : full_panes(tables) {}

    uint64_t rows = 0;     // In the panes.
    uint64_t to_skip = 0;  // Rows of the gap before the next window.
    std::unique_ptr<GroupTable> open_pane;
    TableQueue full_panes;
    std::list<std::list<Ticks>::iterator> pane_starts;
    MemoryCharge charge{sizeof(Key) + sizeof(GroupTable)};
  };

  void SaveKey(const Key& key, StateWriter& writer) const {
    writer.WriteNumber(static_cast<int64_t>(key.rows));
    writer.WriteNumber(static_cast<int64_t>(key.to_skip));
    size_t pane = 0;
    for (const auto& start : key.pane_starts) {
      writer.BeginEntry();
      writer.WriteNumber(*start);
      if (pane < key.full_panes.size()) {
        tables().Save(key.full_panes[pane++], writer);
      } else {
        tables().Save(*key.open_pane, writer);
      }
    }
    writer.EndList();
  }

  void RestoreKey(StateReader& reader, Key& key) {
    key.rows = reader.ReadNumber();
    key.to_skip = reader.ReadNumber();
    while (reader.HasEntry()) {
      key.pane_starts.push_back(starts_.insert(starts_.end(), reader.ReadNumber()));
      key.open_pane = tables().Restore(reader);
      if (key.full_panes.size() < key.rows / pane_rows_)
        key.full_panes.Push(std::exchange(key.open_pane, nullptr)->Pack(reader.arena()));
    }
    reader.Expect(key.rows < size_ &&
                  key.pane_starts.size() == (key.rows + pane_rows_ - 1) / pane_rows_);
  }

  absl::Status OnRow(const Row& row, const Emitter& output) override {
    const auto entry = keys_.try_emplace(row.key, tables()).first;
    Key& key = entry->second;
    if (key.to_skip > 0) {
      --key.to_skip;
    } else {
      NES_RETURN_IF_ERROR(AddToPane(row, key, output.arena));
      if (key.rows == size_) NES_RETURN_IF_ERROR(Close(row.time, key, output));
    }
    if (key.rows == 0 && key.to_skip == 0) keys_.erase(entry);
    return absl::OkStatus();
  }

  absl::Status AddToPane(const Row& row, Key& key, Arena& arena) {
    if (key.open_pane == nullptr) {
      key.open_pane = MakeTable();
      key.pane_starts.push_back(starts_.insert(starts_.end(), row.time));
    }
    NES_RETURN_IF_ERROR(row.AddTo(*key.open_pane));
    if (++key.rows % pane_rows_ == 0) {
      key.full_panes.Push(std::exchange(key.open_pane, nullptr)->Pack(arena));
    }
    return absl::OkStatus();
  }

  absl::Status Close(Ticks end, Key& key, const Emitter& output) {
    NES_ASSIGN_OR_RETURN(const TableQueue::Total halves, key.full_panes.MakeTotal(output.arena));
    NES_ASSIGN_OR_RETURN(const auto total, halves.Unite(tables(), output.arena));
    NES_RETURN_IF_ERROR(EmitWindow(*key.pane_starts.front(), end, *total, output));
    const uint64_t leaving = std::min(size_, advance_);
    for (; key.rows > size_ - leaving; key.rows -= pane_rows_) {
      key.full_panes.Pop();
      starts_.erase(key.pane_starts.front());
      key.pane_starts.pop_front();
    }
    key.to_skip = advance_ - leaving;
    return absl::OkStatus();
  }

  // A window ends with a row that has yet to come.
  std::optional<Period> LeastBounds() const override {
    if (starts_.empty()) return std::nullopt;
    return Period{.start = starts_.front(), .end = kEndOfTime};
  }

  const uint64_t size_;
  const uint64_t advance_;
  const uint64_t pane_rows_;
  std::list<Ticks> starts_;  // Of all panes, ascending.
  absl::node_hash_map<std::string, Key> keys_;
};

}  // namespace

std::unique_ptr<RunLogic> MakeRunLogic(const RowWindows& windows, const Aggregate& aggregate,
                                       std::unique_ptr<const Combiner> combiner) {
  return std::make_unique<RowWindowLogic>(windows, aggregate, std::move(combiner));
}

}  // namespace nes
