#include "nes-worker/deployment.h"

#include <utility>

#include "absl/strings/str_cat.h"

#include "nes-compiler/compiler.h"
#include "nes-plan/proto/plan_proto.h"
#include "nes-rpc/control_protocol.h"
#include "nes-runtime/output/sink_outlet.h"
#include "nes-worker/fragment_report.h"
#include "nes-worker/links/channel_feed.h"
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
  return send == nullptr || send->receiver.empty();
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
  const auto open_channel = [&](const plan::Receive& receive) {
    const std::string sender = absl::StrCat("worker `", receive.sender, "`");
    return MakeChannelFeed(resources_.channels.Expect(query_, receive.channel, sender),
                           receive.schema);
  };
  const PipelineBuilder builder{.code = resources_.code,
                                .connectors = resources_.connectors,
                                .operators = {resources_.tasks.thread_count(), statistics_},
                                .open_channel = open_channel};
  std::vector<PipelinePlan> plans = CutIntoPipelines(fragment);
  NES_ASSIGN_OR_RETURN(std::vector<Pipeline> pipelines, builder.Build(plans));
  std::vector<std::unique_ptr<Outlet>> outlets;
  NES_ASSIGN_OR_RETURN(outlets.emplace_back(), OpenOutlet(fragment, request));
  if (IsLast(fragment)) outlets.push_back(MakeTapOutlet(fragment.schema(), tap_is_on_, tap_reader));
  auto dataflow =
      std::make_shared<Dataflow>(resources_.tasks, std::move(pipelines), std::move(outlets));
  fragments_.push_back({fragment.size(), std::move(plans), std::move(dataflow)});
  return absl::OkStatus();
}

absl::StatusOr<std::unique_ptr<Outlet>> Deployment::OpenOutlet(const Plan& fragment,
                                                               const proto::Prepare& request) {
  if (const auto* sink = fragment.As<plan::Sink>()) {
    return OpenSinkOutlet(sink->connector, fragment.schema(), resources_.connectors, statistics_);
  }
  const auto& [channel, receiver, is_paced] = *fragment.As<plan::Send>();
  NES_ASSIGN_OR_RETURN(const Address address, AddressOf(receiver, request));
  const std::string name =
      receiver.empty() ? "the coordinator" : absl::StrCat("worker `", receiver, "`");
  return MakeChannelOutlet(resources_.endpoint,
                           {.name = name, .address = address, .query = query_, .channel = channel},
                           fragment.schema(), traffic_[receiver]);
}

absl::StatusOr<Address> Deployment::AddressOf(const std::string& receiver,
                                              const proto::Prepare& request) const {
  if (receiver.empty()) return resources_.coordinator;
  for (const proto::Prepare::Peer& peer : request.peers()) {
    if (peer.name() != receiver) continue;
    NES_ASSIGN_OR_RETURN(Address address, Address::Parse(peer.address()));
    if (address.IsWildcard()) address.host = resources_.coordinator.host;
    return address;
  }
  return InvalidInput("The plan gives no address for worker `%s`.", receiver);
}

void Deployment::Start(const std::function<void(absl::Status)>& on_fragment_end) {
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
