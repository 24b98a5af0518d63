#include "nes-operators/window_aggregate.h"

#include <algorithm>
#include <atomic>
#include <map>
#include <mutex>
#include <utility>
#include <vector>

#include "nes-operators/group_table.h"
#include "nes-operators/key_hash.h"

namespace nes {
namespace {

// A task emits whole windows, and takes no further one once it has this many groups.
constexpr size_t kGroupsPerTask = 8192;

// The tables that the threads have filled for each window, by its start.
using ClosedWindows = std::map<Ticks, std::vector<std::unique_ptr<GroupTable>>>;

// Passes out a table as batches of the state schema.
absl::Status ScanStates(Ticks start, const GroupTable& table, Arena& arena,
                        absl::FunctionRef<absl::Status(const Batch&)> consume) {
  return table.Scan(arena, [&](const GroupTable::Groups& groups) {
    const Batch states =
        AllocateColumnList(groups.batch.columns.size() + 1, groups.batch.size, arena);
    auto* starts = arena.Allocate<Ticks>(states.size);
    std::fill_n(starts, states.size, start);
    states.columns[0].values = starts;
    std::ranges::copy(groups.batch.columns, states.columns.begin() + 1);
    return consume(states);
  });
}

class EmitTask final : public Task {
 public:
  EmitTask(ClosedWindows windows, Progress progress)
      : windows_(std::move(windows)), progress_(progress) {}

  absl::Status Run(Thread& thread, Pipeline pipeline) override {
    for (auto& [start, tables] : windows_) {
      NES_RETURN_IF_ERROR(MergeIntoFirst(tables, thread.arena));
      NES_RETURN_IF_ERROR(ScanStates(start, *tables[0], thread.arena, [&](const Batch& states) {
        Rows rows = Rows::Of(states, thread.arena);
        return pipeline(rows);
      }));
      tables.clear();
    }
    return absl::OkStatus();
  }

  absl::StatusOr<Progress> Retire(absl::Status outcome) override {
    NES_RETURN_IF_ERROR(outcome);
    return progress_;
  }

 private:
  static absl::Status MergeIntoFirst(std::vector<std::unique_ptr<GroupTable>>& tables,
                                     Arena& arena) {
    std::swap(tables[0], *std::ranges::max_element(tables, {}, &GroupTable::size));
    for (; tables.size() > 1; tables.pop_back()) {
      NES_RETURN_IF_ERROR(tables.back()->Scan(arena, [&](const GroupTable::Groups& groups) {
        return tables[0]->Add(groups, 0, groups.batch.size);
      }));
    }
    return absl::OkStatus();
  }

  ClosedWindows windows_;
  Progress progress_;
};

class WindowAggregate final : public Operator {
 public:
  WindowAggregate(const Aggregate& aggregate, std::unique_ptr<const Combiner> combiner,
                  size_t thread_count)
      : window_(aggregate.window),
        layout_(aggregate),
        combiner_(std::move(combiner)),
        threads_(thread_count) {}

  void Start(Wake wake) override { wake_ = std::move(wake); }

  absl::Status Consume(const Batch& batch, Thread& thread) override {
    const Batch columns{.columns = batch.columns.subspan(1), .size = batch.size};
    auto* hashes = thread.arena.Allocate<uint64_t>(batch.size);
    HashKeys({layout_.columns.data(), layout_.key_count}, columns.columns, {hashes, batch.size});

    OpenWindows& own = threads_[thread.index];
    const std::scoped_lock lock(own.mutex);
    const Ticks* times = batch.columns[0].As<Ticks>();
    for (size_t begin = 0, end = 0; begin < batch.size; begin = end) {
      if (!window_.Covers(times[begin]) || times[begin] < closed_until_) {
        return absl::DataLossError("A row arrived for a window that is closed or out of range.");
      }
      const Ticks start = window_.StartOf(times[begin]);
      end = EndOfRun({times, batch.size}, begin, start);
      NES_RETURN_IF_ERROR(
          TableFor(start, own).Add({.batch = columns, .hashes = hashes}, begin, end));
    }
    return absl::OkStatus();
  }

  void Advance(Progress input) override {
    const Progress output{.watermark = window_.FirstOpenTime(input.watermark),
                          .ended = input.ended};
    if (output.watermark <= closed_until_ && !output.ended) return;
    closed_until_ = output.watermark;
    ClosedWindows closed = CloseWindowsBefore(output.watermark);
    {
      const std::scoped_lock lock(mutex_);
      closed_.merge(closed);
      progress_ = output;
      has_news_ = true;
    }
    wake_();
  }

  std::unique_ptr<Task> Take() override {
    const std::scoped_lock lock(mutex_);
    if (!has_news_) return nullptr;
    ClosedWindows taken;
    for (size_t groups = 0; !closed_.empty() && groups < kGroupsPerTask;) {
      for (const auto& table : closed_.begin()->second) groups += table->size();
      taken.insert(closed_.extract(closed_.begin()));
    }
    has_news_ = !closed_.empty();
    const Progress after = has_news_ ? Progress{.watermark = closed_.begin()->first} : progress_;
    return std::make_unique<EmitTask>(std::move(taken), after);
  }

  void Save(Arena& arena, absl::FunctionRef<void(const Batch&)> write) override {
    const auto never_fail = [&](const Batch& states) {
      write(states);
      return absl::OkStatus();
    };
    for (const OpenWindows& own : threads_) {
      for (const auto& [start, table] : own.tables) {
        ScanStates(start, *table, arena, never_fail).IgnoreError();
      }
    }
  }

 private:
  // One thread's share. The lock is contended only while windows close.
  struct alignas(64) OpenWindows {
    std::mutex mutex;
    std::map<Ticks, std::unique_ptr<GroupTable>> tables;  // By start.
    Ticks newest = kStartOfTime;                          // The start of the one made last.
  };

  // The first row from `begin` on that is not in the window at `start`.
  size_t EndOfRun(absl::Span<const Ticks> times, size_t begin, Ticks start) const {
    const Ticks end = start + window_.size;
    while (begin < times.size() && times[begin] >= start && times[begin] < end) ++begin;
    return begin;
  }

  GroupTable& TableFor(Ticks start, OpenWindows& own) const {
    std::unique_ptr<GroupTable>& table = own.tables[start];
    if (table == nullptr) {
      // A window tends to have as many keys as the one before, which spares it growing.
      const auto previous = own.tables.find(std::exchange(own.newest, start));
      const size_t expected = previous == own.tables.end() ? 0 : previous->second->size();
      table = std::make_unique<GroupTable>(layout_, *combiner_, expected);
    }
    return *table;
  }

  ClosedWindows CloseWindowsBefore(Ticks time) {
    ClosedWindows closed;
    for (OpenWindows& own : threads_) {
      const std::scoped_lock lock(own.mutex);
      while (!own.tables.empty() && own.tables.begin()->first < time) {
        auto entry = own.tables.extract(own.tables.begin());
        closed[entry.key()].push_back(std::move(entry.mapped()));
      }
    }
    return closed;
  }

  const Window window_;
  const GroupLayout layout_;
  const std::unique_ptr<const Combiner> combiner_;
  std::vector<OpenWindows> threads_;
  std::atomic<Ticks> closed_until_ = kStartOfTime;
  Wake wake_;

  std::mutex mutex_;
  ClosedWindows closed_;
  Progress progress_;  // Once all of closed_ is out.
  bool has_news_ = false;
};

}  // namespace

std::unique_ptr<Operator> MakeWindowAggregate(const Aggregate& aggregate,
                                              std::unique_ptr<const Combiner> combiner,
                                              size_t thread_count) {
  return std::make_unique<WindowAggregate>(aggregate, std::move(combiner), thread_count);
}

}  // namespace nes
