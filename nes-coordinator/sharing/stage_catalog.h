#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"

#include "nes-common/ids.h"
#include "nes-coordinator/planning/source_description.h"
#include "nes-coordinator/sharing/stage_uses.h"

namespace nes {

// The global plan: it gives equal parts of different queries one stage. Needs the planning lock.
class StageCatalog {
 public:
  // Stages by what they do. They go with their last query.
  using Index = std::multimap<std::string, std::weak_ptr<StageRecord>>;

  explicit StageCatalog(AskWorker ask) : ask_(std::move(ask)) {}

  // For a new query, which joins the stages that are open.
  StageUses Assign(const std::vector<Plan>& fragments);

  // For a query's next generation. It shares a stage with the others of the same `move` that would
  // inherit the very same there. `earlier` has all labels that the query has had.
  StageUses AssignNext(const std::vector<Plan>& fragments, QueryId query,
                       const StageUses::Legacy& legacy, const std::set<std::string>& earlier,
                       Index& move);

 private:
  using Provide = absl::FunctionRef<std::shared_ptr<StageRecord>(const StageSite& site,
                                                                 const std::string& key)>;

  void Fill(const std::vector<Plan>& fragments, Provide provide, StageUses& uses);
  bool IsShared(const Plan& source, bool& may_ask) const;
  std::shared_ptr<StageRecord> Create(const std::string& key);

  const AskWorker ask_;
  Index stages_;
  uint64_t next_id_ = static_cast<uint64_t>(kFirstStageId);
};

}  // namespace nes
