#include "nes-coordinator/api/metrics.h"

#include <algorithm>
#include <initializer_list>
#include <map>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"

#include "nes-common/version.h"

namespace nes {
namespace {

class Exposition {
 public:
  using Labels = std::initializer_list<std::pair<const char*, std::string>>;

  // A name that ends in _total is a counter's. Values with the same labels add up.
  template <typename Number>
  void Add(const char* name, Labels labels, Number value, const char* help) {
    const auto append = [](std::string* text, const auto& label) {
      absl::StrAppend(
          text, label.first, "=\"",
          absl::StrReplaceAll(label.second, {{"\\", "\\\\"}, {"\"", "\\\""}, {"\n", "\\n"}}), "\"");
    };
    Family& family = families_[name];
    family.help = help;
    family.samples[absl::StrJoin(labels, ",", append)] += static_cast<double>(value);
  }

  std::string Write() const {
    std::string text;
    for (const auto& [name, family] : families_) {
      absl::StrAppendFormat(&text, "# HELP %1$s %2$s\n# TYPE %1$s %3$s\n", name, family.help,
                            absl::EndsWith(name, "_total") ? "counter" : "gauge");
      for (const auto& [labels, value] : family.samples)
        absl::StrAppendFormat(&text, "%s{%s} %.16g\n", name, labels, value);
    }
    return text;
  }

 private:
  struct Family {
    std::string help;
    std::map<std::string, double> samples;  // By their labels.
  };

  std::map<std::string, Family> families_;
};

void AddQuality(const proto::QueryStatus& query, Exposition& metrics) {
  if (query.state() != "running") return;
  const Exposition::Labels own = {{"query", query.name()}};
  if (query.has_utility())
    metrics.Add("nes_query_utility", own, query.utility(), "What its recent results are worth.");
  if (query.has_kept_share())
    metrics.Add("nes_query_kept_ratio", own, query.kept_share(), "Of its recent input.");
  if (!query.has_latency()) return;
  for (const auto& [percentile, seconds] : {std::pair{"50", query.latency().p50_seconds()},
                                            {"95", query.latency().p95_seconds()},
                                            {"99", query.latency().p99_seconds()}}) {
    metrics.Add("nes_query_latency_seconds", {{"query", query.name()}, {"percentile", percentile}},
                seconds, "From the arrival of recent input until its results left.");
  }
}

void AddQuery(const proto::QueryStatus& query, Exposition& metrics) {
  const Exposition::Labels own = {{"query", query.name()}};
  metrics.Add("nes_query_running", own, query.state() == "running", "1 if the query runs.");
  metrics.Add("nes_query_failed", own, query.state() == "failed", "1 if the query has failed.");
  metrics.Add("nes_query_rows_in_total", own, query.rows_in(), "Rows that its sources have read.");
  metrics.Add("nes_query_rows_out_total", own, query.rows_out(), "Rows that its sink has taken.");
  metrics.Add("nes_query_bad_rows_total", own, query.bad_rows(), "Rows that could not be read.");
  metrics.Add("nes_query_late_rows_total", own, query.late_rows(), "Rows behind the watermark.");
  metrics.Add("nes_query_shed_rows_total", own, query.shed_rows(), "Rows dropped under load.");
  metrics.Add("nes_query_malformed_values_total", own, query.malformed_values(),
              "Values that could not be read.");
  metrics.Add("nes_query_moves_total", own, query.moves(), "Times that it was placed anew.");
  metrics.Add("nes_query_memory_bytes", own, query.memory_bytes(), "Its state on all workers.");
  metrics.Add("nes_query_troubles", own, query.troubles_size(), "Peers that it cannot reach.");
  AddQuality(query, metrics);
  for (const proto::QueryStatus::Link& link : query.links()) {
    const Exposition::Labels ends = {
        {"query", query.name()}, {"from", link.from()}, {"to", link.to()}};
    metrics.Add("nes_query_link_rows_total", ends, link.rows(), "Its rows on a link.");
    metrics.Add("nes_query_link_bytes_total", ends, link.bytes(), "Its bytes on a link.");
  }
}

void AddWorker(const proto::Topology::Worker& worker, Exposition& metrics) {
  const Exposition::Labels own = {{"worker", worker.name()}, {"tier", worker.tier()}};
  metrics.Add("nes_worker_connected", own, worker.connected(), "1 if the worker is connected.");
  if (!worker.connected()) return;
  metrics.Add("nes_worker_threads", own, worker.threads(), "Threads that run its queries.");
  metrics.Add("nes_worker_operators", own, worker.operators(), "Operators that it runs.");
  metrics.Add("nes_worker_busy_cores", own, worker.busy_cores(), "Cores that it keeps busy.");
  metrics.Add("nes_worker_resident_bytes", own, worker.resident_bytes(), "Its process's memory.");
  for (const proto::Topology::Traffic& traffic : worker.traffic()) {
    metrics.Add(
        "nes_link_sent_bytes_total",
        {{"from", worker.name()}, {"to", traffic.to().empty() ? "(coordinator)" : traffic.to()}},
        traffic.bytes(), "What all queries have sent on a link.");
  }
  for (const proto::Topology::Link& link : worker.links()) {
    if (link.latency_origin() != "measured") continue;
    metrics.Add("nes_link_latency_seconds", {{"from", worker.name()}, {"to", link.to()}},
                link.latency_seconds(), "The measured delay of a link.");
  }
}

}  // namespace

std::string WriteMetrics(absl::Span<const proto::QueryStatus> queries,
                         const proto::Topology& topology) {
  Exposition metrics;
  metrics.Add("nes_build_info", {{"version", NES_VERSION}}, 1, "The coordinator's version.");
  for (const char* state : {"pending", "running", "finished", "stopped", "failed"}) {
    metrics.Add("nes_queries", {{"state", state}},
                std::ranges::count(queries, state, &proto::QueryStatus::state),
                "Queries in a state.");
  }
  for (const proto::QueryStatus& query : queries) AddQuery(query, metrics);
  for (const proto::Topology::Worker& worker : topology.workers()) AddWorker(worker, metrics);
  return metrics.Write();
}

}  // namespace nes
