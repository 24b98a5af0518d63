#include "nes-worker/deployment.h"

#include <ranges>
#include <utility>

#include "absl/strings/str_cat.h"

#include "nes-compiler/compiler.h"
#include "nes-plan/proto/outage_proto.h"
#include "nes-plan/proto/plan_proto.h"
#include "nes-rpc/control_protocol.h"
#include "nes-runtime/output/committed_sink.h"
#include "nes-runtime/output/sink_outlet.h"
#include "nes-runtime/quality/pacer.h"
#include "nes-worker/durability/worker_store.h"
#include "nes-worker/fragment/fragment_report.h"
#include "nes-worker/sharing/stages.h"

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

// Empty if its rows go to no other worker.
std::string ReceiverOf(const Plan& fragment) {
  return IsLast(fragment) ? "" : fragment.As<plan::Send>()->targets[0].receiver;
}

bool CanBeStage(const Plan& plan, const proto::Prepare::Stage& terms) {
  if (plan.As<plan::Send>() != nullptr) return !IsLast(plan);
  if (terms.has_starts() &&
      (plan.schema().empty() || WidthOf(plan.schema()[0].type) != sizeof(Ticks)))
    return false;
  return plan.As<plan::Receive>() != nullptr || plan.window() != nullptr;
}

// A partial aggregate passes them on.
bool MayMeetStragglers(const Plan& fragment) {
  bool receives = false;
  bool closes_windows = false;
  fragment.ForEach([&](const Plan& step) {
    const auto* aggregate = step.As<Aggregate>();
    receives |= step.As<plan::Receive>() != nullptr;
    closes_windows |= aggregate != nullptr ? !aggregate->writes_states : step.window() != nullptr;
  });
  return receives && closes_windows;
}

}  // namespace

absl::StatusOr<std::unique_ptr<Deployment>> Deployment::Prepare(DeploymentId id,
                                                                const proto::Prepare& request,
                                                                const WorkerResources& resources,
                                                                const Deployment* predecessor,
                                                                TapReader tap_reader) {
  if (request.fragments().empty()) return InvalidInput("A query needs a fragment.");
  std::unique_ptr<Deployment> deployment(new Deployment(id, resources));
  if (request.is_durable()) {
    if (resources.journal == nullptr || !request.stages().empty() || request.has_follows())
      return InvalidInput("The query cannot be durable here.");
    deployment->durable_request_ = request;
    deployment->outages_ = FromProto(request.outages());
  }
  NES_ASSIGN_OR_RETURN(deployment->quality_,
                       Quality::Make({request.quality().begin(), request.quality().end()}));
  deployment->inherited_ = {request.inherited().begin(), request.inherited().end()};
  deployment->tap_reader_ = std::move(tap_reader);
  if (request.has_follows()) deployment->follows_ = request.follows();
  deployment->output_ =
      predecessor != nullptr ? predecessor->output_ : std::make_shared<QueryOutput>();
  std::vector<Plan> fragments;
  for (const proto::Plan& message : request.fragments()) {
    NES_ASSIGN_OR_RETURN(Plan fragment, ReadFragment(message));
    fragments.push_back(std::move(fragment));
  }
  NES_RETURN_IF_ERROR(deployment->Subscribe(fragments, request));
  for (const Plan& fragment : fragments)
    NES_RETURN_IF_ERROR(deployment->AddFragment(fragment, request));
  return deployment;
}

absl::Status Deployment::Subscribe(const std::vector<Plan>& fragments,
                                   const proto::Prepare& request) {
  std::vector<Plan> entries;
  for (const Plan& fragment : fragments)
    fragment.ForEach([&](const Plan& step) { entries.push_back(step); });
  std::map<size_t, const proto::Prepare::Stage*> stages;
  for (const proto::Prepare::Stage& terms : request.stages()) stages[terms.entry()] = &terms;
  const auto is_stage = [&](size_t entry) {
    return subscriptions_.contains(entry);
  };
  const auto open_stage = [&](size_t entry) {
    return subscriptions_.at(entry).OpenFeed();
  };
  for (const auto& [entry, terms] : std::views::reverse(stages)) {
    if (entry >= entries.size() || !CanBeStage(entries[entry], *terms))
      return InvalidInput("The plan has a stage that cannot be one.");
    NES_ASSIGN_OR_RETURN(
        std::shared_ptr<Stage> stage,
        resources_.stages.Provide(
            {entries[entry], *terms, request, inherited_, is_stage, open_stage}, resources_));
    subscriptions_.try_emplace(entry, std::move(stage), entries[entry], entry, this);
  }
  return absl::OkStatus();
}

absl::Status Deployment::AddFragment(const Plan& fragment, const proto::Prepare& request) {
  const size_t first = std::exchange(operators_, operators_ + fragment.size());
  if (fragment.As<plan::Sink>() != nullptr) sink_entry_ = first;
  if (subscriptions_.contains(first)) return absl::OkStatus();
  NES_ASSIGN_OR_RETURN(FragmentStore* const store, AddStore(first));
  Accounts& accounts = accounts_.emplace_back();
  NES_RETURN_IF_ERROR(OpenStragglerLog(fragment, store, accounts));
  size_t threads = resources_.tasks.thread_count();
  if (quality_.is_set()) {
    accounts.pacer = std::make_shared<Pacer>(quality_, resources_.shedder, ReceiverOf(fragment));
    ++threads;  // The queue's extra one.
  }
  const Wiring wiring{resources_, request, id_.query, id_.generation, store};
  const auto is_shared = [&](size_t number) {
    return subscriptions_.contains(first + number);
  };
  const auto open_import = [&](const PipelinePlan& pipeline, size_t index) {
    return pipeline.is_shared ? subscriptions_.at(first + pipeline.origin_number).OpenFeed()
                              : wiring.OpenFeed(*pipeline.origin.As<plan::Receive>(), index);
  };
  const auto open_outlets = [&] {
    if (IsLast(fragment)) return OpenOutput(fragment, wiring, accounts.pacer);
    return wiring.OpenOutlets(
        *fragment.As<plan::Send>(), fragment.schema(),
        [&](const std::string& receiver) -> Traffic& { return accounts.traffic[receiver]; });
  };
  const PipelineBuilder builder{.code = resources_.code,
                                .connectors = resources_.connectors,
                                .tables = resources_.tables,
                                .operators = {threads, accounts.statistics,
                                              accounts.stragglers.get(), &resources_.connectors.io},
                                .inherited = inherited_,
                                .store = store,
                                .pacer = accounts.pacer,
                                .open_import = open_import};
  NES_ASSIGN_OR_RETURN(fragments_[first], Fragment::Open(CutIntoPipelines(fragment, is_shared),
                                                         {fragment.size(), builder, open_outlets,
                                                          resources_, accounts, store}));
  return absl::OkStatus();
}

absl::StatusOr<FragmentStore*> Deployment::AddStore(size_t entry) {
  if (!durable_request_) return nullptr;
  NES_ASSIGN_OR_RETURN(
      stores_.emplace_back(),
      FragmentStore::Open(*resources_.journal,
                          absl::StrCat(WorkerStore::PrefixOf(id_.query), entry, "/"),
                          {resources_.spool_quota, outages_.drops_oldest}));
  return stores_.back().get();
}

absl::Status Deployment::OpenStragglerLog(const Plan& fragment, const FragmentStore* store,
                                          Accounts& accounts) const {
  if (outages_.rejects.empty() || !MayMeetStragglers(fragment)) return absl::OkStatus();
  NES_ASSIGN_OR_RETURN(
      std::shared_ptr<RejectFile> file,
      RejectFile::Open(resources_.connectors.files, outages_.rejects, outages_.rejects_size));
  if (store->ProgressOf(0)) file->Keep();
  accounts.stragglers = std::make_unique<StragglerLog>(std::move(file), accounts.statistics);
  return absl::OkStatus();
}

void Deployment::SaveBeginning(Transaction& transaction) {
  for (const auto& [entry, fragment] : fragments_) fragment->SaveBeginning(transaction);
}

absl::StatusOr<std::unique_ptr<Outlet>> Deployment::OpenSinkOutlet(const Plan& fragment,
                                                                   const Wiring& wiring,
                                                                   std::shared_ptr<Pacer> pacer) {
  FragmentStore* const store = wiring.store;
  ConnectorContext context = resources_.connectors;
  context.show = [weak = std::weak_ptr(output_)](Connection connection) {
    if (const auto output = weak.lock())
      output->statistics.SetSinkConnection(std::move(connection));
  };
  NES_ASSIGN_OR_RETURN(OpenedSink opened,
                       OpenSink(fragment.As<plan::Sink>()->connector, fragment.schema(),
                                std::move(context), wiring.request.takes_over_sink()));
  if (store == nullptr) return MakeSinkOutlet(std::move(opened), output_->statistics);
  NES_ASSIGN_OR_RETURN(std::shared_ptr<Outbox> outbox, store->AddOutbox());
  return MakeCommittedSinkOutlet({std::move(opened), std::move(outbox), store->journal(),
                                  store->prefix() + "sink", resources_.tasks,
                                  resources_.connectors.io, output_->statistics, std::move(pacer)});
}

absl::StatusOr<Outlets> Deployment::OpenOutput(const Plan& fragment, const Wiring& wiring,
                                               const std::shared_ptr<Pacer>& pacer) {
  if (follows_) return output_->Continue();
  Outlets outlets;
  if (fragment.As<plan::Sink>() != nullptr) {
    NES_ASSIGN_OR_RETURN(outlets.emplace_back(), OpenSinkOutlet(fragment, wiring, pacer));
  } else {
    NES_ASSIGN_OR_RETURN(outlets, wiring.OpenOutlets(*fragment.As<plan::Send>(), fragment.schema(),
                                                     [&](const std::string&) -> Traffic& {
                                                       return output_->to_client;
                                                     }));
    output_->to_client.on_rows = std::bind_front(&Statistics::NoteLatency, &output_->statistics);
  }
  outlets.push_back(MakeTapOutlet(fragment.schema(), output_->tap_is_on, tap_reader_));
  return output_->Begin(std::move(outlets));
}

void Deployment::DescribeStages(proto::Prepared& answer) const {
  for (const auto& [entry, subscription] : subscriptions_)
    (*answer.mutable_untouched_from())[entry] = subscription.FirstUntouchedTime();
}

void Deployment::Inherit(Estate& estate) {
  estate_.sources.merge(estate.sources);
  for (const std::string& label : inherited_) {
    if (auto entry = estate.states.extract(label)) estate_.states.insert(std::move(entry));
  }
}

void Deployment::Start(const proto::Command::Start& command,
                       const std::function<void(absl::Status)>& on_part_end) {
  started_ = std::chrono::steady_clock::now();
  running_parts_ = fragments_.size() + subscriptions_.size();
  for (const auto& [entry, start] : command.whole_from()) {
    if (subscriptions_.contains(entry)) subscriptions_.at(entry).SkipWindowsBefore(start);
  }
  for (auto& [entry, subscription] : std::views::reverse(subscriptions_))
    subscription.Start(estate_, on_part_end);
  for (const auto& [entry, fragment] : fragments_) fragment->Start(estate_, on_part_end);
  estate_ = {};
}

void Deployment::NotePartEnd(const absl::Status& status) {
  --running_parts_;
  if (status.ok()) return;
  KeepCause(status, status_);
  Abort();
}

bool Deployment::BeginsToLinger() {
  return output_->has_ended() && !subscriptions_.empty() && !std::exchange(is_lingering_, true);
}

void Deployment::Drain() {
  for (auto& [entry, subscription] : std::views::reverse(subscriptions_)) subscription.Drain();
  for (const auto& [entry, fragment] : fragments_) fragment->dataflow().Drain();
}

void Deployment::Suspend() {
  for (auto& [entry, subscription] : subscriptions_) subscription.Suspend();
  for (const auto& [entry, fragment] : fragments_) fragment->dataflow().Suspend();
}

void Deployment::RunOut(const Labels& labels) {
  for (auto& [entry, subscription] : subscriptions_) subscription.RunOut(labels);
  for (const auto& [entry, fragment] : fragments_) fragment->RunOut(labels);
}

void Deployment::Retire(const std::set<std::string>& workers) {
  for (const auto& [entry, fragment] : fragments_) fragment->Retire(workers);
}

void Deployment::Abort() {
  for (const auto& [entry, fragment] : fragments_)
    fragment->dataflow().Abort(absl::CancelledError("The query was aborted."));
  for (auto& [entry, subscription] : subscriptions_) subscription.Leave();
}

Estate Deployment::TakeEstate() {
  Estate estate;
  for (const auto& [entry, fragment] : fragments_) estate.Add(fragment->TakeEstate());
  for (auto& [entry, subscription] : subscriptions_) {
    estate.Add(subscription.CopyEstate());
    subscription.Leave();
  }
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
  report.set_has_delivered(output_->has_ended());
  report.set_sink_error(output_->statistics.sink_error());
  ReportLatency(output_->statistics.latencies(), quality_.delay, report);
  for (const Accounts& accounts : accounts_) ReportAccounts(accounts, resources_.name, report);
  const auto fill_up_to = [&](size_t entry) {
    while (std::cmp_less(report.operators_size(), entry)) report.add_operators();
  };
  for (const auto& [entry, fragment] : fragments_) {
    fill_up_to(entry);
    fragment->Report(report);
  }
  fill_up_to(operators_);
  if (sink_entry_) {
    ReportConnection(output_->statistics.sink_connection(),
                     *report.mutable_operators(static_cast<int>(*sink_entry_)));
  }
  for (const auto& [entry, subscription] : subscriptions_) subscription.Report(report);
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
