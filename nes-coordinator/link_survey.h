#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <thread>
#include <utility>

#include "nes-coordinator/planning/cluster_view.h"

namespace nes {

// Has each link measured once its two workers are connected, unless all about it is declared. It
// asks again if no answer comes, and after one of them has come back. Safe for concurrent use.
class LinkSurvey {
 public:
  // `workers` must outlive it. `view` is called on a thread of its own.
  LinkSurvey(WorkerRegistry& workers, std::function<ClusterView()> view);

  // A worker has come, or the catalog has changed.
  void NoteChange();
  void NoteLoss(const std::string& worker);

 private:
  void RunUntil(const std::stop_token& stop);
  // Returns whether an answer is missing.
  bool Survey();
  bool IsDue(const std::string& worker, const std::string& peer);

  WorkerRegistry& workers_;
  const std::function<ClusterView()> view_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  bool has_changed_ = false;
  std::map<std::pair<std::string, std::string>, std::chrono::steady_clock::time_point> asked_;
  std::jthread thread_;  // Last, so that it is joined first.
};

}  // namespace nes
