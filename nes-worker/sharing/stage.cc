#include "nes-worker/sharing/stage.h"

#include <algorithm>
#include <utility>

#include "nes-common/status.h"
#include "nes-runtime/sharing/shared_sources.h"
#include "nes-worker/links/wiring.h"
#include "nes-worker/sharing/stages.h"

namespace nes {
namespace {

// Each user of a suspended stage gets a copy of its sources' places, which only shared ones have.
absl::Status CheckSources(const Stage::Order& order, const ConnectorContext& context) {
  bool are_shared = true;
  order.plan.ForEach([&](const Plan& step) {
    const auto* source = step.As<plan::Source>();
    if (source != nullptr && !order.inherited.contains(step.label()))
      are_shared = are_shared && SharedSources::Admits(source->connector, context);
  });
  if (are_shared) return absl::OkStatus();
  return absl::FailedPreconditionError(
      "A source has changed while the query was planned. Try again.");
}

}  // namespace

Stage::Stage(const Order& order, const WorkerResources& resources)
    : plan_(order.plan), has_states_(order.terms.has_states()), resources_(resources) {
  if (plan_.As<plan::Send>() != nullptr) return;
  output_ = std::make_unique<StageOutput>(plan_.schema(), order.terms.has_starts(),
                                          resources.spool_quota);
}

absl::StatusOr<std::shared_ptr<Stage>> Stage::Open(const Order& order,
                                                   const WorkerResources& resources) {
  NES_RETURN_IF_ERROR(CheckSources(order, resources.connectors));
  std::shared_ptr<Stage> stage(new Stage(order, resources));
  // A fragment ends in an outlet, so one is put on top where the plan has none.
  const size_t root = stage->output_ != nullptr ? 1 : 0;
  const Plan fragment = root == 0 ? order.plan : Plan(plan::Send(), {order.plan});
  const auto entry_of = [&](size_t number) {
    return order.terms.entry() + number - root;
  };
  const auto is_shared = [&](size_t number) {
    return number != root && order.is_stage(entry_of(number));
  };
  const auto open_import = [&](const PipelinePlan& pipeline, size_t index) {
    if (pipeline.is_shared) return order.open_stage(entry_of(pipeline.origin_number));
    plan::Receive receive = *pipeline.origin.As<plan::Receive>();
    receive.channel = ChannelId{order.terms.channel()};
    return Wiring{resources, order.request, QueryId{order.terms.id()}}.OpenFeed(receive, index);
  };
  const PipelineBuilder builder{
      .code = resources.code,
      .connectors = resources.connectors,
      .tables = resources.tables,
      .operators = {resources.tasks.thread_count(), stage->accounts_.statistics, nullptr,
                    &resources.connectors.io},
      .inherited = order.inherited,
      .open_import = open_import};
  const auto open_outlets = [&] {
    return stage->OpenOutlets(order);
  };
  NES_ASSIGN_OR_RETURN(stage->fragment_, Fragment::Open(CutIntoPipelines(fragment, is_shared),
                                                        {fragment.size(), builder, open_outlets,
                                                         resources, stage->accounts_}));
  return stage;
}

absl::StatusOr<Outlets> Stage::OpenOutlets(const Order& order) {
  if (output_ != nullptr) {
    Outlets outlets;
    outlets.push_back(output_->MakeOutlet());
    return outlets;
  }
  plan::Send send = *plan_.As<plan::Send>();
  uint32_t channel = 0;
  for (plan::Send::Target& target : send.targets) target.channel = ChannelId{++channel};
  return Wiring{resources_, order.request, QueryId{order.terms.id()}}.OpenOutlets(
      send, plan_.schema(),
      [&](const std::string& receiver) -> Traffic& { return accounts_.traffic[receiver]; });
}

bool Stage::IsOpen() const {
  const auto has_ended = [](const PipelineState& state) {
    return state.progress.ended;
  };
  if (is_closed_ || (output_ != nullptr && output_->is_closed())) return false;
  return std::ranges::none_of(fragment_->dataflow().Survey(), has_ended);
}

size_t Stage::CountDeployments() const {
  // A deployment takes its seats in one go, so they are neighbours.
  size_t count = 0;
  const void* last = nullptr;
  for (const User& user : users_) {
    if (std::exchange(last, user.deployment) != user.deployment) ++count;
  }
  return count;
}

std::shared_ptr<ResultCursor> Stage::AddCursor() {
  std::optional<StageOutput::Entrance> entrance;
  if (output_ != nullptr) entrance = output_->Enter();
  if (!entrance) return nullptr;
  const auto release = [weak = weak_from_this()](const std::weak_ptr<ResultCursor>& cursor) {
    if (const std::shared_ptr<Stage> self = weak.lock()) self->Release(cursor);
  };
  return std::make_shared<ResultCursor>(ResultCursor{.entrance = *std::move(entrance),
                                                     .schema = plan_.schema(),
                                                     .has_states = has_states_,
                                                     .on_drain = release});
}

// At a cut, no window has come out only in part. If the stage ends before, so does the cursor.
void Stage::Release(const std::weak_ptr<ResultCursor>& cursor) {
  if (is_draining_) return;
  fragment_->dataflow().Cut(
      [&output = *output_, cursor](Thread& /*thread*/, const auto& /*states*/) {
        if (const std::shared_ptr<ResultCursor> held = cursor.lock())
          held->entrance.reader->EndHere();
        output.results().WakeReaders();
      });
}

Ticks Stage::FirstUntouchedTime() const {
  const std::vector<PipelineState> states = fragment_->dataflow().Survey();
  Ticks latest = output_ != nullptr ? output_->greatest_start() : kStartOfTime;
  for (size_t index = 0; index < states.size(); ++index) {
    const auto* source = fragment_->plans()[index].origin.As<plan::Source>();
    if (source == nullptr) continue;
    const PipelineState& state = states[index];
    const Ticks time = source->KeepsArrivalTime() ? state.progress.watermark : state.feed.time;
    if (time != kEndOfTime) latest = std::max(latest, time);
  }
  return latest == kStartOfTime ? kStartOfTime : latest + 1;
}

void Stage::Start(Seat seat, Estate estate, OnEnd on_end) {
  if (outcome_) return on_end(*outcome_);
  seat->on_end = std::move(on_end);
  if (std::exchange(has_started_, true)) return;
  fragment_->Start(estate,
                   resources_.stages.Track(std::bind_front(&Stage::NoteEnd, shared_from_this())));
}

void Stage::NoteEnd(const absl::Status& status) {
  is_closed_ = true;
  estate_ = fragment_->TakeEstate();
  outcome_ = output_ != nullptr ? absl::OkStatus() : status;
  if (output_ != nullptr && !status.ok()) output_->results().Fail(status);
  for (User& user : users_) {
    if (user.on_end) std::exchange(user.on_end, nullptr)(*outcome_);
  }
  if (on_last_user_end_) std::exchange(on_last_user_end_, nullptr)(absl::OkStatus());
}

void Stage::RemoveUser(Seat seat) {
  OnEnd on_end = std::move(seat->on_end);
  users_.erase(seat);
  if (users_.empty()) is_closed_ = true;
  if (users_.empty() && has_started_ && !outcome_) {
    on_last_user_end_ = std::move(on_end);
    fragment_->dataflow().Abort(absl::CancelledError("No query needs it any more."));
  } else if (on_end) {
    on_end(absl::OkStatus());
  }
}

void Stage::Drain() {
  is_closed_ = is_draining_ = true;
  fragment_->dataflow().Drain();
}

void Stage::Suspend() {
  is_closed_ = true;
  fragment_->dataflow().Suspend();
}

void Stage::RunOut(const Labels& labels) {
  if (labels.empty()) return;
  is_closed_ = true;
  fragment_->RunOut(labels);
}

proto::Report Stage::Report() const {
  proto::Report report;
  ReportAccounts(accounts_, resources_.name, report);
  fragment_->Report(report);
  if (output_ != nullptr) report.mutable_operators()->DeleteSubrange(0, 1);
  return report;
}

}  // namespace nes
