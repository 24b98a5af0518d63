#include "nes-coordinator/query/generation.h"

#include <algorithm>
#include <set>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"

#include "nes-coordinator/query/quality_status.h"
#include "nes-plan/proto/outage_proto.h"
#include "nes-plan/proto/plan_proto.h"

namespace nes {
namespace {

// Of earlier generations, only the latest warnings are kept.
constexpr int kMostEarlierWarnings = 20;

void ListDialled(const Plan& step, std::set<std::string>& peers) {
  if (const auto* send = step.As<plan::Send>()) {
    for (const plan::Send::Target& target : send->targets) {
      if (!target.is_fetched) peers.insert(target.receiver);
    }
  }
  if (const auto* receive = step.As<plan::Receive>(); receive != nullptr && receive->fetches)
    peers.insert(receive->sender);
}

void AddCounts(const proto::Report& report, proto::QueryStatus& status) {
  status.set_rows_in(status.rows_in() + report.rows_in());
  status.set_rows_out(std::max(status.rows_out(), report.rows_out()));
  status.set_bad_rows(status.bad_rows() + report.bad_rows());
  status.set_late_rows(status.late_rows() + report.late_rows());
  status.set_shed_rows(status.shed_rows() + report.shed_rows());
  status.set_malformed_values(status.malformed_values() + report.malformed_values());
  for (const proto::Report::Operator& reported : report.operators()) {
    if (reported.bytes_total() == 0) continue;
    status.set_bytes_read(status.bytes_read() + reported.bytes_read());
    status.set_bytes_total(status.bytes_total() + reported.bytes_total());
  }
}

using Links = std::map<std::pair<std::string, std::string>, proto::QueryStatus::Link*>;

void AddTroubles(const std::string& worker, const proto::Report& report,
                 proto::QueryStatus& status) {
  std::set<std::string> troubles;
  for (const proto::Report::Operator& entry : report.operators()) {
    if (!entry.has_failed()) continue;
    troubles.insert(absl::StrFormat("Worker `%s` keeps trying, but %s.", worker,
                                    absl::StripSuffix(entry.connection(), ".")));
  }
  for (const std::string& trouble : troubles) status.add_troubles(trouble);
}

void AddLinks(const std::string& worker, const proto::Report& report, Links& links,
              proto::QueryStatus& status) {
  for (const proto::Report::Link& reported : report.links()) {
    proto::QueryStatus::Link*& link = links[{worker, reported.receiver()}];
    if (link == nullptr) link = status.add_links();
    link->set_from(worker);
    link->set_to(reported.receiver());
    link->set_rows(link->rows() + reported.rows());
    link->set_bytes(link->bytes() + reported.bytes());
  }
}

}  // namespace

Generation::Generation(QueryId query, uint32_t number, PlannedQuery plan, WorkerRegistry& workers)
    : query_(query),
      number_(number),
      plan_(std::make_shared<PlannedQuery>(std::move(plan))),
      workers_(workers) {
  for (const Plan& fragment : plan_->fragments) {
    parts_.try_emplace(fragment.worker());
    fragment.ForEach([&](const Plan& step) {
      if (!step.label().empty()) labels_[step.label()] = fragment.worker();
    });
  }
}

Generation::Part* Generation::FindUnended(const std::string& worker) {
  const auto found = parts_.find(worker);
  return found == parts_.end() || found->second.has_ended ? nullptr : &found->second;
}

std::optional<std::string> Generation::FindUnprepared() const {
  for (const auto& [worker, part] : parts_) {
    if (!part.is_prepared) return worker;
  }
  return std::nullopt;
}

bool Generation::HaveAllEnded() const {
  return std::ranges::all_of(parts_, [](const auto& part) { return part.second.has_ended; });
}

bool Generation::Prepare(const std::string& worker, const Registrations& connected,
                         const std::set<std::string>& earlier, proto::Prepare prepare) {
  stages_.AddTo(worker, prepare);
  *prepare.mutable_outages() = ToProto(plan_->outages);
  prepare.mutable_quality()->insert(plan_->quality.settings.begin(), plan_->quality.settings.end());
  prepare.set_takes_over_sink(plan_->takes_over_sink);
  for (const Plan& fragment : plan_->fragments) {
    if (fragment.worker() != worker) continue;
    *prepare.add_fragments() = ToProto(fragment);
    fragment.ForEach([&](const Plan& step) {
      if (earlier.contains(step.label())) prepare.add_inherited(step.label());
    });
  }
  for (proto::Peer& peer : PeersOf(worker, connected)) *prepare.add_peers() = std::move(peer);
  proto::Command command;
  *command.mutable_prepare() = std::move(prepare);
  return Send(worker, std::move(command));
}

std::vector<proto::Peer> Generation::PeersOf(const std::string& worker,
                                             const Registrations& known) const {
  std::set<std::string> dialled;
  for (const Plan& fragment : plan_->fragments) {
    if (fragment.worker() == worker)
      fragment.ForEach([&](const Plan& step) { ListDialled(step, dialled); });
  }
  std::vector<proto::Peer> peers;
  for (const std::string& name : dialled) {
    if (!known.contains(name)) continue;
    peers.emplace_back().set_name(name);
    peers.back().set_address(known.at(name).address());
  }
  return peers;
}

void Generation::Start() {
  for (const auto& [worker, part] : parts_) {
    if (!part.has_ended) StartOn(worker);
  }
  stages_.Mark(&StageRecord::has_started);
}

void Generation::StartOn(const std::string& worker) {
  proto::Command command;
  *command.mutable_start() = stages_.StartFor(worker);
  Send(worker, std::move(command));
}

bool Generation::Send(const std::string& worker, proto::Command command) {
  command.set_query(static_cast<uint64_t>(query_));
  command.set_generation(number_);
  return workers_.Send(worker, std::move(command));
}

void Generation::Broadcast(const proto::Command& command) {
  for (const auto& [worker, part] : parts_) {
    if (!part.has_ended) Send(worker, command);
  }
}

void Generation::ForEachReported(Visit visit) const {
  std::map<std::string, int> taken;  // By worker.
  for (const Plan& fragment : plan_->fragments) {
    const proto::Report& report = parts_.at(fragment.worker()).report;
    int& next = taken[fragment.worker()];
    fragment.ForEach([&](const Plan& step) {
      if (next < report.operators_size()) visit(step, report.operators(next));
      ++next;
    });
  }
}

std::set<std::string> Generation::EndedSources() const {
  std::set<std::string> ended;
  ForEachReported([&](const Plan& step, const proto::Report::Operator& reported) {
    if (reported.has_ended() && step.As<plan::Source>() != nullptr) ended.insert(step.label());
  });
  return ended;
}

bool Generation::is_suspended() const {
  return parts_.at(plan_->fragments.back().worker()).report.is_suspended();
}

bool Generation::has_delivered() const {
  return parts_.at(plan_->fragments.back().worker()).report.has_delivered();
}

std::optional<OperatorTree> Generation::AssembleTree() const {
  std::map<std::string, proto::Report> reports;
  for (const auto& [worker, part] : parts_) reports[worker] = part.report;
  return OperatorTree::Assemble(plan_->fragments, reports);
}

double Generation::LiveLoadOn(const std::string& worker) const {
  const auto has_live_source = [](const auto& part) {
    return std::ranges::any_of(part.second.report.operators(), &proto::Report::Operator::is_live);
  };
  if (!parts_.contains(worker) || std::ranges::none_of(parts_, has_live_source)) return 0;
  const proto::Report& report = parts_.at(worker).report;
  double busy_seconds = 0;
  for (const proto::Report::Operator& reported : report.operators()) {
    busy_seconds += static_cast<double>(reported.busy_nanoseconds()) / 1e9;
  }
  return report.seconds() > 0 ? busy_seconds / report.seconds() : 0;
}

void Generation::AddTo(proto::QueryStatus& status) const {
  auto& warnings = *status.mutable_warnings();
  warnings.DeleteSubrange(0, std::max(warnings.size() - kMostEarlierWarnings, 0));
  const std::set<std::string> earlier(warnings.begin(), warnings.end());
  Links links;
  for (proto::QueryStatus::Link& link : *status.mutable_links())
    links[{link.from(), link.to()}] = &link;
  status.clear_bytes_read();
  status.clear_bytes_total();
  status.clear_memory_bytes();
  status.clear_troubles();
  std::map<std::string, const proto::Report*> reports;
  for (const auto& [worker, part] : parts_) {
    AddCounts(part.report, status);
    if (!part.has_ended)
      status.set_memory_bytes(status.memory_bytes() + part.report.memory_bytes());
    reports[worker] = &part.report;
    if (!part.has_ended) AddTroubles(worker, part.report, status);
    AddLinks(worker, part.report, links, status);
    for (const std::string& warning : part.report.warnings()) {
      if (!earlier.contains(warning)) status.add_warnings(warning);
    }
  }
  DescribeQuality(plan_->quality, reports, status);
}

absl::Status NotReadyInTime(const std::string& worker) {
  return absl::DeadlineExceededError(
      absl::StrCat("Worker `", worker, "` did not get ready in time. Check its load and log."));
}

absl::Status OnWorker(const std::string& worker, const absl::Status& error) {
  return {error.code(), absl::StrCat("On worker `", worker, "`: ", error.message())};
}

}  // namespace nes
