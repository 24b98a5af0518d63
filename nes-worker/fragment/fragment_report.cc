#include "nes-worker/fragment/fragment_report.h"

#include <algorithm>

#include "nes-runtime/quality/pacer.h"

namespace nes {
namespace {

void Describe(const PipelineState& state, proto::Report::Operator& origin) {
  origin.set_rows_out(state.rows_fed);
  origin.set_watermark(state.progress.watermark);
  origin.set_is_idle(state.progress.silence.has_value());
  origin.set_has_ended(state.progress.has_ended_for_good());
  origin.set_is_paused(state.is_paused && !state.progress.ended);
  origin.set_holding_milliseconds(absl::ToInt64Milliseconds(state.holding_for));
  const FeedState& feed = state.feed;
  origin.set_time(feed.time);
  origin.set_due(feed.due);
  origin.set_outage_milliseconds(absl::ToInt64Milliseconds(feed.outage));
  origin.set_name(feed.name);
  ReportConnection(feed.connection, origin);
  origin.set_is_live(feed.is_live);
  origin.set_is_resumed(feed.is_resumed);
  origin.set_silent_milliseconds(absl::ToInt64Milliseconds(feed.silence));
  origin.set_rows_read(feed.rows_read);
  origin.set_bytes_read(feed.bytes_read);
  origin.set_bytes_total(feed.bytes_total);
}

void Charge(std::chrono::nanoseconds time, proto::Report::Operator& entry) {
  entry.set_busy_nanoseconds(entry.busy_nanoseconds() + time.count());
}

void ReportShedding(uint64_t rows, const Valve& valve, proto::Report& report) {
  report.set_shed_rows(report.shed_rows() + rows);
  proto::Report::Shedding& shedding = *report.mutable_shedding();
  const Valve::Tally recent = valve.recent();
  shedding.set_rows(shedding.rows() + rows);
  shedding.set_offered(shedding.offered() + recent.offered);
  shedding.set_kept(shedding.kept() + recent.kept);
  shedding.set_useful(shedding.useful() + recent.useful);
  shedding.set_kept_now(
      std::min(shedding.has_kept_now() ? shedding.kept_now() : 1, valve.KeptShare(SteadyNow())));
}

}  // namespace

void ReportLatency(const LatencyHistogram& latencies, const UtilityCurve& by_delay,
                   proto::Report& report) {
  if (latencies.empty()) return;
  proto::Report::Latency& latency = *report.mutable_latency();
  latency.set_p50_seconds(latencies.Quantile(0.5));
  latency.set_p95_seconds(latencies.Quantile(0.95));
  latency.set_p99_seconds(latencies.Quantile(0.99));
  latency.set_utility(latencies.MeanUtility(by_delay));
}

void ReportConnection(const Connection& connection, proto::Report::Operator& entry) {
  if (connection.description.empty()) return;
  const std::string others = entry.connection() == connection.description ? "" : entry.connection();
  entry.set_connection(connection.description + (others.empty() ? "" : ", ") + others);
  entry.set_has_failed(connection.has_failed);
}

void ReportAccounts(const Accounts& accounts, const std::string& own_worker,
                    proto::Report& report) {
  const Statistics& statistics = accounts.statistics;
  if (accounts.pacer != nullptr && accounts.pacer->valve() != nullptr)
    ReportShedding(statistics.shed_rows, *accounts.pacer->valve(), report);
  report.set_rows_in(report.rows_in() + statistics.rows_in);
  report.set_bad_rows(report.bad_rows() + statistics.bad_rows);
  report.set_late_rows(report.late_rows() + statistics.late_rows);
  report.set_malformed_values(report.malformed_values() + statistics.malformed_values);
  for (const std::string& warning : statistics.warnings()) report.add_warnings(warning);
  for (const auto& [receiver, traffic] : accounts.traffic) {
    if (receiver == own_worker) continue;
    proto::Report::Link& link = *report.add_links();
    link.set_receiver(receiver);
    link.set_rows(traffic.rows);
    link.set_bytes(traffic.bytes);
  }
}

void RestoreAccounts(const proto::Report& counts, Accounts& accounts) {
  Statistics& statistics = accounts.statistics;
  statistics.rows_in = counts.rows_in();
  statistics.bad_rows = counts.bad_rows();
  statistics.late_rows = counts.late_rows();
  statistics.shed_rows = counts.shedding().rows();
  statistics.malformed_values = counts.malformed_values();
  for (const std::string& warning : counts.warnings()) statistics.Warn(warning, warning);
  for (const proto::Report::Link& link : counts.links()) {
    accounts.traffic[link.receiver()].rows = link.rows();
    accounts.traffic[link.receiver()].bytes = link.bytes();
  }
}

void ReportOperators(size_t operators, const std::vector<PipelinePlan>& plans,
                     const std::vector<PipelineState>& states, proto::Report& report) {
  std::vector<proto::Report::Operator*> entries(operators);
  for (proto::Report::Operator*& entry : entries) entry = report.add_operators();
  for (size_t index = 0; index < plans.size(); ++index) {
    const PipelineState& state = states[index];
    const PipelinePlan& plan = plans[index];
    Describe(state, *entries[plan.origin_number]);
    // A pipeline's transforms are fused, so their time goes to its first filter, if it has one.
    const size_t first =
        plan.counted_numbers.empty() ? plan.origin_number : plan.counted_numbers[0];
    Charge(state.effort.in_feed, *entries[plan.origin_number]);
    Charge(state.effort.in_transforms, *entries[first]);
    Charge(state.effort.in_target, *entries[plan.target ? plans[*plan.target].origin_number : 0]);
    for (size_t step = 0; step < state.rows_passed.size(); ++step) {
      proto::Report::Operator& entry = *entries[plan.counted_numbers[step]];
      entry.set_rows_out(entry.rows_out() + state.rows_passed[step]);
      ReportConnection(state.connections[step], entry);
    }
  }
}

}  // namespace nes
