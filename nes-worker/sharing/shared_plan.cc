#include "nes-worker/sharing/shared_plan.h"

#include <algorithm>
#include <utility>

#include "google/protobuf/io/coded_stream.h"
#include "google/protobuf/io/zero_copy_stream_impl_lite.h"

#include "nes-common/data/batch_codec.h"
#include "nes-common/status.h"
#include "nes-plan/proto/plan_proto.h"
#include "nes-runtime/sharing/shared_sources.h"

namespace nes {
namespace {

class BroadcastOutlet final : public Outlet {
 public:
  BroadcastOutlet(Schema schema, SharedResults& results)
      : schema_(std::move(schema)), results_(results) {}

  absl::Status Start(Wake wake) override {
    results_.SetProducer(std::move(wake));
    return absl::OkStatus();
  }

  void Encode(const Batch& batch, Arena& /*arena*/, std::string& bytes) const override {
    EncodeBatch(schema_, batch, bytes);
  }

  absl::Status Write(std::vector<Chunk> chunks, Progress progress) override {
    if (chunks.empty() && progress != published_) chunks.emplace_back();
    for (Chunk& chunk : chunks) {
      if (&chunk == &chunks.back()) published_ = progress;
      results_.Publish(std::make_shared<ResultCodec::Parcel>(std::move(chunk.bytes), published_));
    }
    return absl::OkStatus();
  }

  absl::StatusOr<Backlog> backlog() const override {
    return results_.is_wanted() ? Backlog::kNone : Backlog::kFull;
  }

 private:
  const Schema schema_;
  SharedResults& results_;
  Progress published_;
};

bool ReadsOnlySharedSources(const Plan& plan, const ConnectorContext& context) {
  return std::ranges::all_of(plan.inputs(), [&](const Plan& input) {
    if (const auto* source = input.As<plan::Source>())
      return SharedSources::Admits(source->connector, context);
    return !input.inputs().empty() && !input.is_stateful() &&
           ReadsOnlySharedSources(input, context);
  });
}

// The same for plans that differ only in their labels.
std::string Fingerprint(const Plan& plan) {
  proto::Plan message = ToProto(plan);
  for (proto::Plan::Node& node : *message.mutable_nodes()) node.clear_label();
  std::string bytes;
  {
    google::protobuf::io::StringOutputStream stream(&bytes);
    google::protobuf::io::CodedOutputStream coded(&stream);
    coded.SetSerializationDeterministic(true);
    message.SerializeToCodedStream(&coded);
  }
  return bytes;
}

}  // namespace

bool SharedPlan::Admits(const Plan& plan, const ConnectorContext& context) {
  const auto* aggregate = plan.As<Aggregate>();
  const bool has_fixed_windows =
      aggregate != nullptr ? !aggregate->runs : plan.As<plan::Join>() != nullptr;
  return has_fixed_windows && !plan.window()->is_whole() && ReadsOnlySharedSources(plan, context);
}

std::vector<PipelinePlan> SharedPlan::PipelinesOf(const Plan& plan) {
  return CutIntoPipelines(Plan(plan::Send(), {plan}));
}

absl::StatusOr<std::shared_ptr<SharedPlan>> SharedPlan::Open(const Plan& plan,
                                                             const WorkerResources& resources) {
  std::shared_ptr<SharedPlan> shared(new SharedPlan(resources.spool_quota));
  const auto open_import = [](const PipelinePlan&) -> absl::StatusOr<std::unique_ptr<Feed>> {
    NES_UNREACHABLE();
  };
  const Labels none;
  const PipelineBuilder builder{.code = resources.code,
                                .connectors = resources.connectors,
                                .operators = {resources.tasks.thread_count(), shared->statistics_},
                                .inherited = none,
                                .open_import = open_import};
  const auto open_outlets = [&]() -> absl::StatusOr<Outlets> {
    Outlets outlets;
    outlets.push_back(std::make_unique<BroadcastOutlet>(plan.schema(), *shared->results_));
    return outlets;
  };
  NES_ASSIGN_OR_RETURN(shared->fragment_, Fragment::Open(plan.size() + 1, PipelinesOf(plan),
                                                         builder, open_outlets, resources.tasks));
  return shared;
}

bool SharedPlan::IsOpen() const {
  const auto has_ended = [](const PipelineState& state) {
    return state.progress.ended;
  };
  if (is_closed_ || std::ranges::any_of(fragment_->dataflow().Survey(), has_ended)) return false;
  const std::scoped_lock lock(mutex_);
  return !has_ended_;
}

void SharedPlan::Start() {
  if (std::exchange(has_started_, true)) return;
  Estate nothing;
  fragment_->Start(nothing, std::bind_front(&SharedPlan::OnEnd, shared_from_this()));
}

void SharedPlan::OnEnd(const absl::Status& status) {
  std::unique_lock lock(mutex_);
  has_ended_ = true;
  const std::function<void()> on_end = std::exchange(on_end_, nullptr);
  lock.unlock();
  if (!status.ok()) results_->Fail(status);
  if (on_end) on_end();
}

bool SharedPlan::RemoveUser(std::function<void()> on_end) {
  if (--users_ > 0) return false;
  Close();
  {
    const std::scoped_lock lock(mutex_);
    if (!has_started_ || has_ended_) return false;
    on_end_ = std::move(on_end);
  }
  fragment_->dataflow().Abort(absl::CancelledError("No query needs it any more."));
  return true;
}

absl::StatusOr<std::shared_ptr<SharedPlan>> SharedPlans::Provide(const Plan& plan,
                                                                 const WorkerResources& resources) {
  std::erase_if(plans_, [](const auto& entry) { return entry.second.expired(); });
  std::weak_ptr<SharedPlan>& entry = plans_[Fingerprint(plan)];
  if (std::shared_ptr<SharedPlan> known = entry.lock(); known != nullptr && known->IsOpen())
    return known;
  NES_ASSIGN_OR_RETURN(std::shared_ptr<SharedPlan> opened, SharedPlan::Open(plan, resources));
  entry = opened;
  return opened;
}

}  // namespace nes
