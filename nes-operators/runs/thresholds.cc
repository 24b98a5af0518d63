#include <list>
#include <string>
#include <utility>

#include "absl/container/flat_hash_map.h"

#include "nes-common/status.h"
#include "nes-operators/runs/run_kinds.h"

namespace nes {
namespace {

constexpr size_t kOpensCue = 1;
constexpr size_t kEndsCue = 2;

// Rows come in time order, so plain lists stay sorted by first and by last row.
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
    for (const Run& run : by_last_) {
      writer.BeginEntry();
      writer.WriteBytes(run.key);
      writer.WriteNumber(*run.start);
      writer.WriteNumber(run.last);
      tables().Save(*run.state, writer);
    }
    writer.EndList();
    for (const Run* run : unannounced_) {
      writer.BeginEntry();
      writer.WriteBytes(run->key);
    }
    writer.EndList();
  }

  void Restore(StateReader& reader) override {
    while (reader.HasEntry()) {
      by_last_.push_back({.key = std::string(reader.ReadBytes()),
                          .start = starts_.insert(starts_.end(), reader.ReadNumber()),
                          .last = reader.ReadNumber(),
                          .state = tables().Restore(reader)});
      reader.Expect(by_key_.emplace(by_last_.back().key, std::prev(by_last_.end())).second);
    }
    starts_.sort();
    while (reader.HasEntry()) {
      const auto found = by_key_.find(reader.ReadBytes());
      if (!reader.Expect(found != by_key_.end() && !found->second->unannounced)) return;
      found->second->unannounced = unannounced_.insert(unannounced_.end(), &*found->second);
    }
  }

 private:
  struct Run {
    std::string key;
    std::list<Ticks>::iterator start;
    Ticks last = 0;
    std::unique_ptr<GroupTable> state;
    std::optional<std::list<Run*>::iterator> unannounced;  // If it has yet to give its opening row.
  };

  using RunPosition = std::list<Run>::iterator;

  absl::Status OnRow(const Row& row, const Emitter& output) override {
    const auto found = by_key_.find(row.key);
    if (found == by_key_.end()) {
      return row.Has(kOpensCue) ? Extend(Open(row), row, output) : absl::OkStatus();
    }
    return row.Has(kEndsCue) ? End(found->second, row.time, output)
                             : Extend(found->second, row, output);
  }

  absl::Status OnTime(Ticks time, const Emitter& output) override {
    while (!unannounced_.empty() && Due() <= time)
      NES_RETURN_IF_ERROR(Announce(*unannounced_.front(), output));
    return absl::OkStatus();
  }

  absl::Status OnEnd(const Emitter& output) override {
    while (!by_last_.empty())
      NES_RETURN_IF_ERROR(End(by_last_.begin(), by_last_.front().last, output));
    return absl::OkStatus();
  }

  // The end of the input would end a run at its last row.
  std::optional<Period> LeastBounds() const override {
    if (by_last_.empty()) return std::nullopt;
    return Period{.start = starts_.front(), .end = by_last_.front().last};
  }

  RunPosition Open(const Row& row) {
    const auto run =
        by_last_.insert(by_last_.end(), {.key = std::string(row.key),
                                         .start = starts_.insert(starts_.end(), row.time),
                                         .state = MakeTable()});
    if (thresholds_.emits_on_open)
      run->unannounced = unannounced_.insert(unannounced_.end(), &*run);
    by_key_.emplace(run->key, run);
    return run;
  }

  bool HasLasted(const Run& run, Ticks time) const {
    return time - *run.start >= thresholds_.least_duration;
  }

  absl::Status Extend(RunPosition run, const Row& row, const Emitter& output) {
    by_last_.splice(by_last_.end(), by_last_, run);
    run->last = row.time;
    NES_RETURN_IF_ERROR(row.AddTo(*run->state));
    return run->unannounced && HasLasted(*run, row.time) ? Announce(*run, output)
                                                         : absl::OkStatus();
  }

  absl::Status Announce(Run& run, const Emitter& output) {
    unannounced_.erase(*std::exchange(run.unannounced, std::nullopt));
    return EmitWindow(*run.start, std::nullopt, *run.state, output);
  }

  absl::Status End(RunPosition run, Ticks end, const Emitter& output) {
    const bool was_announced = thresholds_.emits_on_open && !run->unannounced;
    if (was_announced || HasLasted(*run, end)) {
      if (run->unannounced) NES_RETURN_IF_ERROR(Announce(*run, output));
      NES_RETURN_IF_ERROR(EmitWindow(*run->start, end, *run->state, output));
    }
    if (run->unannounced) unannounced_.erase(*run->unannounced);
    starts_.erase(run->start);
    by_key_.erase(run->key);
    by_last_.erase(run);
    return absl::OkStatus();
  }

  const Thresholds thresholds_;
  std::list<Run> by_last_;
  std::list<Ticks> starts_;
  std::list<Run*> unannounced_;  // By start.
  absl::flat_hash_map<absl::string_view, RunPosition> by_key_;
};

}  // namespace

std::unique_ptr<RunLogic> MakeRunLogic(const Thresholds& thresholds, const Aggregate& aggregate,
                                       std::unique_ptr<const Combiner> combiner) {
  return std::make_unique<ThresholdLogic>(thresholds, aggregate, std::move(combiner));
}

}  // namespace nes
