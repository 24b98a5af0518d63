#include "nes-operators/windows/buffered_windows.h"

#include <algorithm>
#include <atomic>
#include <deque>
#include <functional>
#include <utility>

#include "nes-operators/windows/slice_store.h"
#include "nes-operators/windows/window_sweep.h"

namespace nes {
namespace {

// A task takes no further window or part once it has this many rows to handle.
constexpr size_t kRowsPerTask = 8192;

using Store = SliceStore<RowBuffer>;

struct ClosedWindow {
  Period period;
  std::vector<RowPieces> pieces;  // By side, until it has its output.
  std::shared_ptr<WindowOutput> output;
  size_t parts_begun = 0;
};

// The windows whose outputs one task prepares.
struct Round {
  std::deque<ClosedWindow> windows;
  Period first;
  std::atomic<bool> is_prepared = false;  // Until then, `windows` belongs to that task.
};

struct Part {
  std::shared_ptr<WindowOutput> output;
  size_t number;
};

absl::Status EmitParts(const std::vector<Part>& parts, Thread& thread, Task::Pipeline pipeline) {
  for (const auto& [output, number] : parts) {
    const Arena::Scope scope(thread.arena);
    NES_RETURN_IF_ERROR(output->Emit(number, thread.arena, pipeline));
  }
  return absl::OkStatus();
}

class BufferedWindows final : public TimedOperator {
 public:
  BufferedWindows(const Window& window, Bound promises, std::unique_ptr<const WindowLogic> logic,
                  const OperatorContext& context)
      : TimedOperator(window, context),
        promises_(promises),
        most_rounds_(context.thread_count),
        logic_(std::move(logic)),
        sealed_(logic_->sides().size()),
        sweep_(window) {
    while (stores_.size() < sealed_.size()) stores_.emplace_back(window, context.thread_count);
  }

  absl::Status Consume(const Batch& batch, Origin origin, Thread& thread) override {
    const WindowLogic::Side& side = logic_->sides()[origin.side];
    const auto add = [&](const Store::Run& run) {
      if (run.slice == nullptr) {
        run.slice = std::make_shared<RowBuffer>(side.schema);
        // A slice tends to have about as many rows as the one before, which spares it growing.
        if (run.previous != nullptr) run.slice->Reserve(run.previous->size() * 5 / 4);
      }
      run.slice->Append(batch, run.begin, run.end);
      logic_->Trim(run.slice, thread.arena);
      return absl::OkStatus();
    };
    const auto on_late = [&](size_t begin, size_t end) {
      NoteLate({side.schema, batch, begin, end});
      return false;
    };
    NES_ASSIGN_OR_RETURN(const size_t timeless,
                         stores_[origin.side].Add(batch.columns[side.time_column], batch.size,
                                                  thread.index, {add, on_late}));
    CountTimeless(timeless);
    return absl::OkStatus();
  }

 private:
  void Seal(const Input& input) override {
    for (Store& store : stores_) store.Seal(input.time);
  }

  void SaveContent(StateWriter& writer) const override {
    sweep_.Save(writer);
    for (size_t side = 0; side < stores_.size(); ++side) {
      const auto save = [&](Ticks /*start*/, const RowBuffer& rows) {
        writer.BeginEntry();
        writer.WriteRows(logic_->sides()[side].schema, rows.batch());
      };
      for (const auto& [start, parts] : sealed_[side]) {
        for (const auto& part : parts) save(start, *part);
      }
      stores_[side].ForEachOpen(save);
      writer.EndList();
    }
  }

  void RestoreContent(StateReader& reader, Thread& thread) override {
    sweep_.Restore(reader);
    for (size_t side = 0; side < stores_.size(); ++side) {
      while (reader.HasEntry()) {
        reader.ReadRows(logic_->sides()[side].schema,
                        [&](const Batch& rows) { return Consume(rows, {.side = side}, thread); });
      }
    }
  }

  Outlook Look(const Input& input) override {
    Outlook outlook{.watermark = window().FirstOpenBound(input.time, promises_)};
    for (size_t side = 0; side < stores_.size(); ++side) {
      stores_[side].Collect(sealed_[side]);
      outlook.holds_rows |= !stores_[side].empty() || !sealed_[side].empty();
    }
    DropFinishedWindows();
    if (const std::optional<Period> owed = FirstOwed(input.time)) {
      outlook.owes_rows = true;
      outlook.watermark = window().is_whole() ? kStartOfTime : BoundOf(*owed, promises_);
    }
    return outlook;
  }

  std::optional<Period> FirstOwed(Ticks time) const {
    if (rounds_.empty()) return NextWindow(time);
    const Round& round = *rounds_.front();
    return round.is_prepared && !round.windows.empty() ? round.windows[0].period : round.first;
  }

  std::optional<Period> NextWindow(Ticks time) const {
    Ticks oldest = kEndOfTime;
    for (const Store::Slices& slices : sealed_) {
      if (!slices.empty()) oldest = std::min(oldest, slices.begin()->first);
    }
    return oldest == kEndOfTime ? std::nullopt : sweep_.Next(oldest, time);
  }

  std::optional<Work> NextWork(const Input& input) override {
    if (std::vector<Part> parts = TakeParts(); !parts.empty()) {
      return Work{std::bind_front(EmitParts, std::move(parts))};
    }
    if (rounds_.size() >= most_rounds_ || !NextWindow(input.time)) return std::nullopt;
    rounds_.push_back(TakeRound(input.time));
    return Work{[this, round = rounds_.back()](Thread& thread, Task::Pipeline /*pipeline*/) {
      Prepare(*round, thread.arena);
      return absl::OkStatus();
    }};
  }

  std::shared_ptr<Round> TakeRound(Ticks time) {
    auto round = std::make_shared<Round>();
    for (size_t rows = 0; rows < kRowsPerTask;) {
      const std::optional<Period> next = NextWindow(time);
      if (!next) break;
      ClosedWindow& closed = round->windows.emplace_back(*next);
      const Ticks needed_from = sweep_.Pass(*next);
      for (Store::Slices& slices : sealed_) {
        RowPieces& pieces = closed.pieces.emplace_back();
        for (auto slice = slices.begin(); slice != slices.end() && slice->first < next->end;
             ++slice) {
          pieces.insert(pieces.end(), slice->second.begin(), slice->second.end());
        }
        rows += CountRows(pieces);
        slices.erase(slices.begin(), slices.lower_bound(needed_from));
      }
    }
    round->first = round->windows[0].period;
    return round;
  }

  void Prepare(Round& round, Arena& arena) const {
    for (ClosedWindow& closed : round.windows) {
      const Arena::Scope scope(arena);
      closed.output = logic_->Close(closed.period, std::exchange(closed.pieces, {}), arena);
    }
    round.is_prepared = true;
  }

  // Returns the first window that has parts left, or null if that is not prepared yet.
  ClosedWindow* DropFinishedWindows() {
    for (; !rounds_.empty() && rounds_.front()->is_prepared; rounds_.pop_front()) {
      for (auto& windows = rounds_.front()->windows; !windows.empty(); windows.pop_front()) {
        if (windows[0].parts_begun < windows[0].output->parts()) return &windows.front();
      }
    }
    return nullptr;
  }

  std::vector<Part> TakeParts() {
    std::vector<Part> parts;
    for (size_t rows = 0; rows < kRowsPerTask;) {
      ClosedWindow* closed = DropFinishedWindows();
      if (closed == nullptr) break;
      // A task runs its own parts in order, so those need not be waited for.
      const size_t number = closed->parts_begun;
      if (number > parts.size() && !closed->output->IsReady(number)) break;
      parts.push_back({closed->output, closed->parts_begun++});
      rows += closed->output->part_weight();
    }
    return parts;
  }

  const Bound promises_;
  const size_t most_rounds_;
  const std::unique_ptr<const WindowLogic> logic_;
  std::deque<Store> stores_;           // By side.
  std::vector<Store::Slices> sealed_;  // By side; those that a later window needs.
  WindowSweep sweep_;
  std::deque<std::shared_ptr<Round>> rounds_;
};

}  // namespace

std::unique_ptr<Operator> MakeBufferedWindows(const Window& window, Bound promises,
                                              std::unique_ptr<const WindowLogic> logic,
                                              const OperatorContext& context) {
  return std::make_unique<BufferedWindows>(window, promises, std::move(logic), context);
}

}  // namespace nes
