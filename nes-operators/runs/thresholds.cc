#include <list>
#include <optional>
#include <utility>

#include "nes-common/status.h"
#include "nes-operators/runs/open_runs.h"
#include "nes-operators/runs/run_kinds.h"

namespace nes {
namespace {

constexpr size_t kOpensCue = 1;
constexpr size_t kEndsCue = 2;

class ThresholdLogic final : public RunLogic {
 public:
  ThresholdLogic(Thresholds thresholds, const Aggregate& aggregate,
                 std::unique_ptr<const Combiner> combiner)
      : RunLogic(aggregate, std::move(combiner)), thresholds_(thresholds) {}

  // Rows of that very time may still end the run or belong to it, so time has to go beyond it.
  std::optional<Ticks> Due() const override {
    if (unannounced_.empty()) return std::nullopt;
    return *unannounced_.front()->start + thresholds_.least_duration + 1;
  }

  void Save(StateWriter& writer) const override {
    runs_.Save(tables(), writer);
    for (const Run* run : unannounced_) {
      writer.BeginEntry();
      writer.WriteBytes(run->key);
    }
    writer.EndList();
  }

  void Restore(StateReader& reader) override {
    runs_.Restore(tables(), reader);
    while (reader.HasEntry()) {
      const std::optional<RunPosition> found = runs_.Find(reader.ReadBytes());
      if (!reader.Expect(found && !(*found)->note.unannounced)) return;
      AwaitAnnouncement(**found);
    }
  }

 private:
  struct Note;
  using Run = OpenRun<Note>;

  struct Note {
    std::optional<std::list<Run*>::iterator> unannounced;  // If it has yet to give its opening row.
  };

  using RunPosition = OpenRuns<Note>::Position;

  absl::Status OnRow(const Row& row, const Emitter& output) override {
    const std::optional<RunPosition> found = runs_.Find(row.key);
    if (!found) return row.Has(kOpensCue) ? Extend(Open(row), row, output) : absl::OkStatus();
    return row.Has(kEndsCue) ? End(*found, row.time, output) : Extend(*found, row, output);
  }

  absl::Status OnTime(Ticks time, const Emitter& output) override {
    while (!unannounced_.empty() && Due() <= time)
      NES_RETURN_IF_ERROR(Announce(*unannounced_.front(), output));
    return absl::OkStatus();
  }

  absl::Status OnEnd(const Emitter& output) override {
    while (!runs_.empty()) NES_RETURN_IF_ERROR(End(runs_.stalest(), runs_.stalest()->last, output));
    return absl::OkStatus();
  }

  // The end of the input would end a run at its last row.
  std::optional<Period> LeastBounds() const override { return runs_.LeastTimes(); }

  RunPosition Open(const Row& row) {
    const auto run = runs_.Open(row.key, row.time, MakeTable());
    if (thresholds_.emits_on_open) AwaitAnnouncement(*run);
    return run;
  }

  void AwaitAnnouncement(Run& run) {
    run.note.unannounced = unannounced_.insert(unannounced_.end(), &run);
  }

  bool HasLasted(const Run& run, Ticks time) const {
    return time - *run.start >= thresholds_.least_duration;
  }

  absl::Status Extend(RunPosition run, const Row& row, const Emitter& output) {
    runs_.Extend(run, row.time);
    NES_RETURN_IF_ERROR(row.AddTo(*run->state));
    return run->note.unannounced && HasLasted(*run, row.time) ? Announce(*run, output)
                                                              : absl::OkStatus();
  }

  absl::Status Announce(Run& run, const Emitter& output) {
    unannounced_.erase(*std::exchange(run.note.unannounced, std::nullopt));
    return EmitWindow(*run.start, std::nullopt, *run.state, output);
  }

  absl::Status End(RunPosition run, Ticks end, const Emitter& output) {
    const bool was_announced = thresholds_.emits_on_open && !run->note.unannounced;
    if (was_announced || HasLasted(*run, end)) {
      if (run->note.unannounced) NES_RETURN_IF_ERROR(Announce(*run, output));
      NES_RETURN_IF_ERROR(EmitWindow(*run->start, end, *run->state, output));
    }
    if (run->note.unannounced) unannounced_.erase(*run->note.unannounced);
    runs_.Close(run);
    return absl::OkStatus();
  }

  const Thresholds thresholds_;
  OpenRuns<Note> runs_;
  std::list<Run*> unannounced_;  // By start.
};

}  // namespace

std::unique_ptr<RunLogic> MakeRunLogic(const Thresholds& thresholds, const Aggregate& aggregate,
                                       std::unique_ptr<const Combiner> combiner) {
  return std::make_unique<ThresholdLogic>(thresholds, aggregate, std::move(combiner));
}

}  // namespace nes
