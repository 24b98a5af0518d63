#include "nes-coordinator/link_survey.h"

namespace nes {
namespace {

constexpr std::chrono::seconds kPatience(30);

}  // namespace

LinkSurvey::LinkSurvey(WorkerRegistry& workers, std::function<ClusterView()> view)
    : workers_(workers),
      view_(std::move(view)),
      thread_([this](const std::stop_token& stop) { RunUntil(stop); }) {}

void LinkSurvey::NoteChange() {
  const std::scoped_lock lock(mutex_);
  has_changed_ = true;
  changed_.notify_all();
}

void LinkSurvey::NoteLoss(const std::string& worker) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(asked_, [&](const auto& link) {
    return link.first.first == worker || link.first.second == worker;
  });
}

void LinkSurvey::RunUntil(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  const auto has_changed = [&] {
    return has_changed_;
  };
  for (bool awaits_answer = false;;) {
    awaits_answer ? changed_.wait_for(lock, stop, kPatience, has_changed)
                  : changed_.wait(lock, stop, has_changed);
    if (stop.stop_requested()) return;
    has_changed_ = false;
    lock.unlock();
    awaits_answer = Survey();
    lock.lock();
  }
}

bool LinkSurvey::IsDue(const std::string& worker, const std::string& peer) {
  const auto now = std::chrono::steady_clock::now();
  const std::scoped_lock lock(mutex_);
  const auto [entry, is_first] = asked_.try_emplace({worker, peer}, now);
  if (!is_first && now - entry->second < kPatience) return false;
  entry->second = now;
  return true;
}

bool LinkSurvey::Survey() {
  bool awaits_answer = false;
  const ClusterView cluster = view_();
  for (const auto& [name, worker] : MergeWorkers(cluster.catalog, cluster)) {
    for (const std::string& peer : worker.downstream) {
      const Options said = TraitsTowards(worker.traits, peer);
      if (said.Has("latency") && said.Has("bandwidth")) continue;
      if (!cluster.connected.contains(name) || !cluster.connected.contains(peer)) continue;
      if (cluster.readings.contains(name) && cluster.readings.at(name).links.contains(peer))
        continue;
      awaits_answer = true;
      if (!IsDue(name, peer)) continue;
      proto::Command command;
      proto::Command::MeasureLink& measure = *command.mutable_measure_link();
      measure.mutable_peer()->set_name(peer);
      measure.mutable_peer()->set_address(cluster.connected.at(peer).address());
      measure.set_wants_bandwidth(!said.Has("bandwidth"));
      workers_.Send(name, std::move(command));
    }
  }
  return awaits_answer;
}

}  // namespace nes
