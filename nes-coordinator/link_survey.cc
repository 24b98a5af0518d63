#include "nes-coordinator/link_survey.h"

namespace nes {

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
  std::erase_if(asked_,
                [&](const auto& link) { return link.first == worker || link.second == worker; });
}

void LinkSurvey::RunUntil(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, stop, [&] { return has_changed_; }) && !stop.stop_requested()) {
    has_changed_ = false;
    lock.unlock();
    Survey();
    lock.lock();
  }
}

void LinkSurvey::Survey() {
  const ClusterView cluster = view_();
  for (const auto& [name, worker] : MergeWorkers(cluster.catalog, cluster)) {
    for (const std::string& peer : worker.downstream) {
      const Options said = TraitsTowards(worker.traits, peer);
      if (said.Has("latency") && said.Has("bandwidth")) continue;
      if (!cluster.connected.contains(name) || !cluster.connected.contains(peer)) continue;
      if (const std::scoped_lock lock(mutex_); !asked_.emplace(name, peer).second) continue;
      proto::Command command;
      proto::Command::MeasureLink& measure = *command.mutable_measure_link();
      measure.mutable_peer()->set_name(peer);
      measure.mutable_peer()->set_address(cluster.connected.at(peer).address());
      measure.set_wants_bandwidth(!said.Has("bandwidth"));
      workers_.Send(name, std::move(command));
    }
  }
}

}  // namespace nes
