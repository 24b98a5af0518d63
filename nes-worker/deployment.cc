#include "nes-worker/deployment.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"

#include "nes-compiler/compiler.h"
#include "nes-plan/proto/plan_proto.h"
#include "nes-rpc/control_protocol.h"
#include "nes-runtime/output/sink_outlet.h"
#include "nes-worker/fragment_report.h"
#include "nes-worker/links/channel_feed.h"
#include "nes-worker/links/peers.h"
#include "nes-worker/pipeline_builder.h"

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

absl::StatusOr<std::unique_ptr<Deployment>> Deployment::Prepare(QueryId query,
                                                                const proto::Prepare& request,
                                                                const WorkerResources& resources,
                                                                const TapReader& tap_reader) {
  std::unique_ptr<Deployment> deployment(new Deployment(query, resources));
  if (request.fragments().empty()) return InvalidInput("A query needs a fragment.");
  for (const proto::Plan& message : request.fragments()) {
    NES_ASSIGN_OR_RETURN(const Plan fragment, ReadFragment(message));
    NES_RETURN_IF_ERROR(deployment->AddFragment(fragment, request, tap_reader));
  }
  return deployment;
}

absl::Status Deployment::AddFragment(const Plan& fragment, const proto::Prepare& request,
                                     const TapReader& tap_reader) {
  const auto open_channel =
      [&](const plan::Receive& receive) -> absl::StatusOr<std::unique_ptr<Feed>> {
    NES_ASSIGN_OR_RETURN(const ChannelEnd end,
                         EndOf(receive.channel, receive.sender, receive.fetches, request));
    return MakeChannelFeed(ChannelReceiver::Open(resources_.channels, end), receive.schema);
  };
  const PipelineBuilder builder{.code = resources_.code,
                                .connectors = resources_.connectors,
                                .operators = {resources_.tasks.thread_count(), statistics_},
                                .open_channel = open_channel};
  std::vector<PipelinePlan> plans = CutIntoPipelines(fragment);
  NES_ASSIGN_OR_RETURN(std::vector<Pipeline> pipelines, builder.Build(plans));
  NES_ASSIGN_OR_RETURN(auto outlets, OpenOutlets(fragment, request));
  if (IsLast(fragment)) outlets.push_back(MakeTapOutlet(fragment.schema(), tap_is_on_, tap_reader));
  auto dataflow =
      std::make_shared<Dataflow>(resources_.tasks, std::move(pipelines), std::move(outlets));
  fragments_.push_back({fragment.size(), std::move(plans), std::move(dataflow)});
  return absl::OkStatus();
}

absl::StatusOr<std::vector<std::unique_ptr<Outlet>>> Deployment::OpenOutlets(
    const Plan& fragment, const proto::Prepare& request) {
  std::vector<std::unique_ptr<Outlet>> outlets;
  if (const auto* sink = fragment.As<plan::Sink>()) {
    NES_ASSIGN_OR_RETURN(
        outlets.emplace_back(),
        OpenSinkOutlet(sink->connector, fragment.schema(), resources_.connectors, statistics_));
    return outlets;
  }
  const plan::Send& send = *fragment.As<plan::Send>();
  for (const auto& [channel, receiver, is_fetched] : send.targets) {
    NES_ASSIGN_OR_RETURN(const ChannelEnd end, EndOf(channel, receiver, !is_fetched, request));
    plan::Share share{send.key_columns, outlets.size(), send.targets.size()};
    outlets.push_back(MakeChannelOutlet(std::make_unique<ChannelSender>(resources_.channels, end),
                                        fragment.schema(), std::move(share), traffic_[receiver]));
  }
  return outlets;
}

absl::StatusOr<ChannelEnd> Deployment::EndOf(ChannelId channel, const std::string& peer, bool dials,
                                             const proto::Prepare& request) const {
  if (peer.empty()) return ChannelEnd{query_, channel, "the coordinator", resources_.coordinator};
  ChannelEnd end{.query = query_, .channel = channel, .peer = absl::StrCat("worker `", peer, "`")};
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

void Deployment::Start(const std::function<void(absl::Status)>& on_fragment_end) {
  started_ = std::chrono::steady_clock::now();
  running_fragments_ = fragments_.size();
  for (const Fragment& fragment : fragments_) fragment.dataflow->Start(on_fragment_end);
}

void Deployment::NoteFragmentEnd(const absl::Status& status) {
  --running_fragments_;
  if (status.ok()) return;
  KeepCause(status, status_);
  Abort();
}

void Deployment::Drain() {
  for (const Fragment& fragment : fragments_) fragment.dataflow->Drain();
}

void Deployment::Abort() {
  for (const Fragment& fragment : fragments_) {
    fragment.dataflow->Abort(absl::CancelledError("The query was aborted."));
  }
}

proto::Report Deployment::Report() const {
  proto::Report report;
  report.set_query(static_cast<uint64_t>(query_));
  const auto now = std::chrono::steady_clock::now();
  report.set_seconds(std::chrono::duration<double>(now - started_.value_or(now)).count());
  report.set_rows_in(statistics_.rows_in);
  report.set_rows_out(statistics_.rows_out);
  report.set_bad_rows(statistics_.bad_rows);
  report.set_late_rows(statistics_.late_rows);
  report.set_malformed_values(statistics_.malformed_values);
  for (const auto& [receiver, traffic] : traffic_) {
    if (receiver.empty()) {
      report.set_rows_out(traffic.rows);
      continue;
    }
    if (receiver == resources_.name) continue;
    proto::Report::Link& link = *report.add_links();
    link.set_receiver(receiver);
    link.set_rows(traffic.rows);
    link.set_bytes(traffic.bytes);
  }
  for (const Fragment& fragment : fragments_) {
    ReportOperators(fragment.operators, fragment.pipelines, fragment.dataflow->Survey(), report);
  }
  for (const std::string& warning : statistics_.warnings()) report.add_warnings(warning);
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
