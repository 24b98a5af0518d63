#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "grpc/worker_control.pb.h"
#include "nes-coordinator/sharing/stage_sites.h"

namespace nes {

// What the coordinator knows of a stage, for as long as a query has it. Both ends of a link are
// one.
struct StageRecord {
  uint64_t id = 0;
  bool inherits = false;  // So only a query that brings the estate may start it.
  std::atomic<bool> has_started = false;
  std::atomic<bool> is_closed = false;
};

// The stages of one generation of a query. Not safe for concurrent use.
struct StageUses {
  struct Use {
    StageSite site;
    std::shared_ptr<StageRecord> stage;
    bool is_new = false;
  };

  // What a later generation needs to know of this one.
  struct Legacy {
    std::map<std::string, bool> are_shared;      // By the labels of sources.
    std::map<std::string, std::string> holders;  // By label: a stage, and a place within it.
    // By the labels of the operators that it has joined in midstream: its first window's start, at
    // the earliest. All parts of one that is split must agree on that.
    std::map<std::string, Ticks> whole_from;
  };

  std::map<std::string, std::vector<Use>> by_worker;
  Legacy legacy;
  bool is_first = true;

  void AddTo(const std::string& worker, proto::Prepare& prepare) const;
  void NotePrepared(const std::string& worker, const proto::Prepared& answer);
  proto::Command::Start StartFor(const std::string& worker) const;

  // Sets that flag of each stage.
  void Mark(std::atomic<bool> StageRecord::* flag) const;

  // Of all its stages, or of those on `worker`.
  std::set<uint64_t> Ids(const std::string& worker = "") const;
};

}  // namespace nes
