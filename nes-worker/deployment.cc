#include "nes-worker/deployment.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"

#include "nes-compiler/compiler.h"
#include "nes-plan/proto/plan_proto.h"
#include "nes-rpc/control_protocol.h"
#include "nes-runtime/output/sink_outlet.h"
#include "nes-worker/fragment/fragment_report.h"
#include "nes-worker/links/channel_feed.h"
#include "nes-worker/links/peers.h"

namespace nes {
namespace {

absl::StatusOr<Plan> ReadFragment(const proto::Plan& message) {
  absl::StatusOr<Plan> fragment = FromProto(message);
  NES_RETURN_IF_ERROR(WithContext(fragment.status(), "The worker cannot read the plan"));
  const bool has_outlet =
      fragment->As<plan::Sink>() != nullptr || fragment->As<plan::Send>() != nullptr;
  if (!has_outlet || fragment->schema().empty()) {
    return InvalidInput("A fragment must end in a sink or a channel, with at least one column.");
  }
  return fragment;
}

// Whether the fragment's rows are the query's results.
bool IsLast(const Plan& fragment) {
  const auto* send = fragment.As<plan::Send>();
  return send == nullptr || send->targets[0].receiver.empty();
}

}  // namespace

absl::StatusOr<std::unique_ptr<Deployment>> Deployment::Prepare(DeploymentId id,
                                                                const proto::Prepare& request,
                                                                const WorkerResources& resources,
                                                                const Deployment* predecessor,
                                                                TapReader tap_reader) {
  if (request.fragments().empty()) return InvalidInput("A query needs a fragment.");
  std::unique_ptr<Deployment> deployment(new Deployment(id, resources));
  deployment->inherited_ = {request.inherited().begin(), request.inherited().end()};
  deployment->tap_reader_ = std::move(tap_reader);
  deployment->output_ =
      predecessor != nullptr ? predecessor->output_ : std::make_shared<QueryOutput>();
  for (const proto::Plan& message : request.fragments()) {
    NES_ASSIGN_OR_RETURN(const Plan fragment, ReadFragment(message));
    NES_RETURN_IF_ERROR(deployment->AddFragment(fragment, request));
  }
  return deployment;
}

absl::Status Deployment::AddFragment(const Plan& fragment, const proto::Prepare& request) {
  // A later generation has states and places of its own, which no other query's would match.
  const auto is_shared = [&](const Plan& plan) {
    return id_.generation == 0 && inherited_.empty() &&
           SharedPlan::Admits(plan, resources_.connectors);
  };
  const auto open_import = [&](const PipelinePlan& pipeline) {
    return OpenImport(pipeline, request);
  };
  const auto open_outlets = [&] {
    return IsLast(fragment) ? OpenOutput(fragment, request) : OpenOutlets(fragment, request);
  };
  const PipelineBuilder builder{.code = resources_.code,
                                .connectors = resources_.connectors,
                                .operators = {resources_.tasks.thread_count(), statistics_},
                                .inherited = inherited_,
                                .open_import = open_import};
  NES_ASSIGN_OR_RETURN(fragments_.emplace_back(),
                       Fragment::Open(fragment.size(), CutIntoPipelines(fragment, is_shared),
                                      builder, open_outlets, resources_.tasks));
  operators_ += fragment.size();
  return absl::OkStatus();
}

absl::StatusOr<std::unique_ptr<Feed>> Deployment::OpenImport(const PipelinePlan& pipeline,
                                                             const proto::Prepare& request) {
  if (const auto* receive = pipeline.origin.As<plan::Receive>()) {
    NES_ASSIGN_OR_RETURN(const ChannelEnd end,
                         EndOf(receive->channel, receive->sender, receive->fetches, request));
    return MakeChannelFeed(ChannelReceiver::Open(resources_.channels, end), receive->schema);
  }
  NES_ASSIGN_OR_RETURN(auto shared, resources_.shared_plans.Provide(pipeline.origin, resources_));
  return subscriptions_
      .emplace_back(std::move(shared), pipeline.origin, operators_ + pipeline.origin_number)
      .MakeFeed();
}

absl::StatusOr<Outlets> Deployment::OpenOutput(const Plan& fragment,
                                               const proto::Prepare& request) {
  if (id_.generation > 0) return output_->Continue();
  NES_ASSIGN_OR_RETURN(Outlets outlets, OpenOutlets(fragment, request));
  outlets.push_back(MakeTapOutlet(fragment.schema(), output_->tap_is_on, tap_reader_));
  return output_->Begin(std::move(outlets));
}

absl::StatusOr<Outlets> Deployment::OpenOutlets(const Plan& fragment,
                                                const proto::Prepare& request) {
  Outlets outlets;
  if (const auto* sink = fragment.As<plan::Sink>()) {
    NES_ASSIGN_OR_RETURN(outlets.emplace_back(),
                         OpenSinkOutlet(sink->connector, fragment.schema(), resources_.connectors,
                                        output_->statistics));
    return outlets;
  }
  const plan::Send& send = *fragment.As<plan::Send>();
  for (const auto& [channel, receiver, is_fetched] : send.targets) {
    NES_ASSIGN_OR_RETURN(const ChannelEnd end, EndOf(channel, receiver, !is_fetched, request));
    plan::Share share{send.key_columns, outlets.size(), send.targets.size()};
    Traffic& traffic = IsLast(fragment) ? output_->to_client : traffic_[receiver];
    outlets.push_back(MakeChannelOutlet(std::make_unique<ChannelSender>(resources_.channels, end),
                                        fragment.schema(), std::move(share), traffic));
  }
  return outlets;
}

absl::StatusOr<ChannelEnd> Deployment::EndOf(ChannelId channel, const std::string& peer, bool dials,
                                             const proto::Prepare& request) const {
  if (peer.empty())
    return ChannelEnd{id_.query, channel, "the coordinator", resources_.coordinator};
  ChannelEnd end{
      .query = id_.query, .channel = channel, .peer = absl::StrCat("worker `", peer, "`")};
  if (!dials) return end;
  if (peer == resources_.name) {
    end.address = resources_.channels.endpoint().address();
    if (end.address->IsWildcard()) end.address->host = "127.0.0.1";
    return end;
  }
  const auto found = std::ranges::find(request.peers(), peer, &proto::Peer::name);
  if (found == request.peers().end())
    return InvalidInput("The plan gives no address for worker `%s`.", peer);
  NES_ASSIGN_OR_RETURN(end.address, AddressOf(*found, resources_.coordinator));
  return end;
}

void Deployment::Inherit(Estate& estate) {
  estate_.sources.merge(estate.sources);
  for (const std::string& label : inherited_) {
    if (auto entry = estate.states.extract(label)) estate_.states.insert(std::move(entry));
  }
}

void Deployment::Start(std::function<void(absl::Status)> on_part_end) {
  started_ = std::chrono::steady_clock::now();
  on_part_end_ = std::move(on_part_end);
  running_parts_ = fragments_.size();
  for (const auto& fragment : fragments_) fragment->Start(estate_, on_part_end_);
  for (Subscription& subscription : subscriptions_) subscription.Start();
  estate_ = {};
}

void Deployment::NotePartEnd(const absl::Status& status) {
  if (!status.ok()) {
    KeepCause(status, status_);
    Abort();
  }
  if (--running_parts_ > 0 || !on_part_end_) return;
  const auto on_end = std::bind_front(std::exchange(on_part_end_, nullptr), absl::OkStatus());
  for (Subscription& subscription : subscriptions_) {
    if (subscription.Leave(on_end)) ++running_parts_;
  }
}

void Deployment::Drain() {
  for (const auto& fragment : fragments_) fragment->dataflow().Drain();
  for (Subscription& subscription : subscriptions_) subscription.Drain();
}

void Deployment::Suspend() {
  for (const auto& fragment : fragments_) fragment->dataflow().Suspend();
  for (Subscription& subscription : subscriptions_) subscription.Suspend();
}

void Deployment::RunOut(const Labels& labels) {
  for (const auto& fragment : fragments_) {
    for (size_t index = 0; index < fragment->plans().size(); ++index) {
      if (labels.contains(fragment->plans()[index].origin.label()))
        fragment->dataflow().RunOut(index);
    }
  }
  for (Subscription& subscription : subscriptions_) subscription.RunOut(labels);
}

void Deployment::Abort() {
  for (const auto& fragment : fragments_) {
    fragment->dataflow().Abort(absl::CancelledError("The query was aborted."));
  }
}

Estate Deployment::TakeEstate() {
  Estate estate;
  for (const auto& fragment : fragments_) estate.Add(fragment->TakeEstate());
  for (Subscription& subscription : subscriptions_) estate.Add(subscription.TakeEstate());
  return estate;
}

proto::Report Deployment::Report() const {
  proto::Report report;
  report.set_query(static_cast<uint64_t>(id_.query));
  report.set_generation(id_.generation);
  const auto now = std::chrono::steady_clock::now();
  report.set_seconds(std::chrono::duration<double>(now - started_.value_or(now)).count());
  report.set_rows_out(output_->rows());
  report.set_is_suspended(output_->is_suspended());
  AddCounts(statistics_, report);
  for (const auto& [receiver, traffic] : traffic_) {
    if (receiver == resources_.name) continue;
    proto::Report::Link& link = *report.add_links();
    link.set_receiver(receiver);
    link.set_rows(traffic.rows);
    link.set_bytes(traffic.bytes);
  }
  for (const auto& fragment : fragments_) fragment->Report(report);
  for (const Subscription& subscription : subscriptions_) subscription.Report(report);
  *report.mutable_error() = ToProto(status_);
  return report;
}

absl::StatusOr<std::string> DescribeGeneratedCode(const proto::Prepare& request) {
  std::string text;
  for (const proto::Plan& message : request.fragments()) {
    NES_ASSIGN_OR_RETURN(const Plan fragment, ReadFragment(message));
    text += DescribeGeneratedCode(fragment);
  }
  return text;
}

}  // namespace nes
