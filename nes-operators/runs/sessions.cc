#include <list>
#include <string>
#include <utility>

#include "absl/container/flat_hash_map.h"

#include "nes-common/status.h"
#include "nes-operators/runs/run_kinds.h"

namespace nes {
namespace {

// Rows come in time order, so plain lists stay sorted by start and by end.
class SessionLogic final : public RunLogic {
 public:
  SessionLogic(Sessions sessions, const Aggregate& aggregate,
               std::unique_ptr<const Combiner> combiner)
      : RunLogic(aggregate, std::move(combiner)), gap_(sessions.gap) {}

  std::optional<Ticks> Due() const override {
    return by_end_.empty() ? std::nullopt : std::optional(by_end_.front().end);
  }

  void Save(StateWriter& writer) const override {
    for (const Session& session : by_end_) {
      writer.BeginEntry();
      writer.WriteBytes(session.key);
      writer.WriteNumber(*session.start);
      writer.WriteNumber(session.end);
      tables().Save(*session.state, writer);
    }
    writer.EndList();
  }

  void Restore(StateReader& reader) override {
    while (reader.HasEntry()) {
      by_end_.push_back({.key = std::string(reader.ReadBytes()),
                         .start = starts_.insert(starts_.end(), reader.ReadNumber()),
                         .end = reader.ReadNumber(),
                         .state = tables().Restore(reader)});
      reader.Expect(by_key_.emplace(by_end_.back().key, std::prev(by_end_.end())).second);
    }
    starts_.sort();
  }

 private:
  struct Session {
    std::string key;
    std::list<Ticks>::iterator start;
    Ticks end = 0;
    std::unique_ptr<GroupTable> state;
  };

  absl::Status OnRow(const Row& row, const Emitter& /*output*/) override {
    auto found = by_key_.find(row.key);
    if (found == by_key_.end()) {
      by_end_.push_back({.key = std::string(row.key),
                         .start = starts_.insert(starts_.end(), row.time),
                         .state = MakeTable()});
      found = by_key_.emplace(by_end_.back().key, std::prev(by_end_.end())).first;
    }
    by_end_.splice(by_end_.end(), by_end_, found->second);
    Session& session = by_end_.back();
    session.end = row.time + gap_;
    return row.AddTo(*session.state);
  }

  absl::Status OnTime(Ticks time, const Emitter& output) override {
    for (; !by_end_.empty() && by_end_.front().end <= time; by_end_.pop_front()) {
      const Session& session = by_end_.front();
      NES_RETURN_IF_ERROR(EmitWindow(*session.start, session.end, *session.state, output));
      starts_.erase(session.start);
      by_key_.erase(session.key);
    }
    return absl::OkStatus();
  }

  absl::Status OnEnd(const Emitter& output) override { return OnTime(kEndOfTime, output); }

  std::optional<Period> LeastBounds() const override {
    if (by_end_.empty()) return std::nullopt;
    return Period{.start = starts_.front(), .end = by_end_.front().end};
  }

  const Ticks gap_;
  std::list<Session> by_end_;
  std::list<Ticks> starts_;
  absl::flat_hash_map<absl::string_view, std::list<Session>::iterator> by_key_;
};

}  // namespace

std::unique_ptr<RunLogic> MakeRunLogic(const Sessions& sessions, const Aggregate& aggregate,
                                       std::unique_ptr<const Combiner> combiner) {
  return std::make_unique<SessionLogic>(sessions, aggregate, std::move(combiner));
}

}  // namespace nes
