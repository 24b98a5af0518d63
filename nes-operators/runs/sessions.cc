#include <optional>
#include <utility>

#include "nes-common/status.h"
#include "nes-operators/runs/open_runs.h"
#include "nes-operators/runs/run_kinds.h"

namespace nes {
namespace {

class SessionLogic final : public RunLogic {
 public:
  SessionLogic(Sessions sessions, const Aggregate& aggregate,
               std::unique_ptr<const Combiner> combiner)
      : RunLogic(aggregate, std::move(combiner)), gap_(sessions.gap) {}

  std::optional<Ticks> Due() const override {
    const std::optional<Period> least = LeastBounds();
    return least ? std::optional(least->end) : std::nullopt;
  }

  void Save(StateWriter& writer) const override { sessions_.Save(tables(), writer); }
  void Restore(StateReader& reader) override { sessions_.Restore(tables(), reader); }

 private:
  absl::Status OnRow(const Row& row, const Emitter& /*output*/) override {
    const auto found = sessions_.Find(row.key);
    const auto session = found ? *found : sessions_.Open(row.key, row.time, MakeTable());
    sessions_.Extend(session, row.time);
    return row.AddTo(*session->state);
  }

  absl::Status OnTime(Ticks time, const Emitter& output) override {
    while (!sessions_.empty()) {
      const auto session = sessions_.stalest();
      const Ticks end = session->last + gap_;
      if (end > time) break;
      NES_RETURN_IF_ERROR(EmitWindow(*session->start, end, *session->state, output));
      sessions_.Close(session);
    }
    return absl::OkStatus();
  }

  absl::Status OnEnd(const Emitter& output) override { return OnTime(kEndOfTime, output); }

  std::optional<Period> LeastBounds() const override {
    std::optional<Period> least = sessions_.LeastTimes();
    if (least) least->end += gap_;
    return least;
  }

  const Ticks gap_;
  OpenRuns<> sessions_;
};

}  // namespace

std::unique_ptr<RunLogic> MakeRunLogic(const Sessions& sessions, const Aggregate& aggregate,
                                       std::unique_ptr<const Combiner> combiner) {
  return std::make_unique<SessionLogic>(sessions, aggregate, std::move(combiner));
}

}  // namespace nes
