#include "nebuli/output/reports.h"

#include <algorithm>
#include <iterator>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"

#include "nebuli/output/text_table.h"
#include "nes-common/conversion/utf8.h"
#include "nes-common/quantity.h"

namespace nes {
namespace {

// So that a row fits a terminal. `explain` shows all.
std::string Shortened(const std::string& text) {
  constexpr size_t kLongest = 60;
  const size_t end = SizeOfCharacters(text, kLongest);
  return end == text.size() ? text : text.substr(0, end) + "...";
}

std::string ListOperators(const proto::QueryStatus& query) {
  std::vector<TextTable::Row> rows;
  for (const proto::QueryStatus::Operator& entry : query.operators()) {
    rows.push_back(
        {std::string(entry.depth(), ' ') + Shortened(entry.description()), entry.worker(),
         absl::StrCat(entry.rows_in()), absl::StrCat(entry.rows_out()),
         entry.has_rate() ? DescribeRate(entry.rate()) : "",
         entry.has_selectivity() ? DescribeRate(100 * entry.selectivity()) + "%" : "",
         entry.has_cost_nanoseconds() ? DescribeSeconds(entry.cost_nanoseconds() / 1e9) : "",
         entry.watermark(), entry.connection()});
  }
  TextTable table({{"operator"},
                   {"worker"},
                   {"rows in", true},
                   {"rows out", true},
                   {"in a second", true},
                   {"passes", true},
                   {"per row", true},
                   {"watermark"},
                   {"connection"}});
  return rows.empty() ? "" : "\n" + table.Render(rows);
}

std::string DescribeLatency(const proto::QueryStatus& query) {
  if (!query.has_latency()) return "";
  const proto::QueryStatus::Latency& latency = query.latency();
  return absl::StrFormat(
      "\nLatency: p50 %s, p95 %s, p99 %s\n", DescribeSeconds(latency.p50_seconds()),
      DescribeSeconds(latency.p95_seconds()), DescribeSeconds(latency.p99_seconds()));
}

TextTable::Row DescribeWorker(const proto::Topology::Worker& worker) {
  const bool has_vitals = worker.resident_bytes() > 0;
  return {worker.name(),
          worker.tier(),
          absl::StrJoin(worker.downstream(), ", "),
          absl::StrCat(worker.connected() ? "connected" : "absent",
                       worker.drained() ? ", drained" : ""),
          worker.address(),
          worker.connected() ? absl::StrCat(worker.threads()) : "",
          has_vitals ? absl::StrFormat("%.2f", worker.busy_cores()) : "",
          has_vitals ? DescribeBytes(static_cast<double>(worker.resident_bytes())) : "",
          absl::StrCat(worker.operators(),
                       worker.has_capacity() ? absl::StrCat(" of ", worker.capacity()) : ""),
          worker.location()};
}

std::string ListLinks(const proto::Topology& topology) {
  std::vector<TextTable::Row> rows;
  for (const proto::Topology::Worker& worker : topology.workers()) {
    for (const proto::Topology::Link& link : worker.links()) {
      rows.push_back(
          {worker.name(), link.to(),
           absl::StrCat(DescribeSeconds(link.latency_seconds()), ", ", link.latency_origin()),
           absl::StrCat(DescribeBytes(link.bytes_per_second()), "/s, ", link.bandwidth_origin())});
    }
  }
  return rows.empty()
             ? ""
             : "\n" + TextTable({{"from"}, {"to"}, {"latency"}, {"bandwidth"}}).Render(rows);
}

}  // namespace

std::string ListQueries(const proto::StatusReply& status) {
  if (status.queries().empty()) return "No query has been submitted.\n";
  std::vector<TextTable::Row> rows;
  for (const proto::QueryStatus& query : status.queries()) {
    rows.push_back(
        {query.name(), query.state(), query.placement(), absl::StrCat(query.rows_in()),
         absl::StrCat(query.rows_out()), absl::StrCat(query.bad_rows()),
         absl::StrCat(query.late_rows()), absl::StrCat(query.shed_rows()),
         query.has_latency() ? DescribeSeconds(query.latency().p99_seconds()) : "",
         query.has_utility() ? absl::StrFormat("%.2f", query.utility()) : "",
         query.memory_bytes() > 0 ? DescribeBytes(static_cast<double>(query.memory_bytes())) : ""});
  }
  TextTable table({{"query"},
                   {"state"},
                   {"placement"},
                   {"rows in", true},
                   {"rows out", true},
                   {"bad", true},
                   {"late", true},
                   {"shed", true},
                   {"p99", true},
                   {"utility", true},
                   {"memory", true}});
  return table.Render(rows);
}

std::string DescribeQuery(const proto::QueryStatus& query) {
  proto::StatusReply alone;
  *alone.add_queries() = query;
  std::string text = ListQueries(alone) + DescribeLatency(query) + ListOperators(query);
  std::vector<TextTable::Row> rows;
  for (const proto::QueryStatus::Link& link : query.links()) {
    rows.push_back({link.from(), link.to(), absl::StrCat(link.rows()), absl::StrCat(link.bytes())});
  }
  if (!rows.empty()) {
    absl::StrAppend(&text, "\n",
                    TextTable({{"from"}, {"to"}, {"rows", true}, {"bytes", true}}).Render(rows));
  }
  for (const std::string& trouble : query.troubles())
    absl::StrAppend(&text, "\n", Printable(trouble), "\n");
  for (const std::string& finding : query.findings()) {
    absl::StrAppend(&text, "\n", Printable(finding), "\n");
  }
  for (const std::string& warning : query.warnings())
    absl::StrAppend(&text, "\nwarning: ", warning, "\n");
  if (!query.error().empty()) absl::StrAppend(&text, "\nerror: ", query.error(), "\n");
  return text;
}

std::string ListWorkers(const proto::Topology& topology) {
  if (topology.workers().empty()) return "No worker has registered or been declared.\n";
  std::vector<TextTable::Row> rows;
  std::ranges::transform(topology.workers(), std::back_inserter(rows), DescribeWorker);
  TextTable table({{"worker"},
                   {"tier"},
                   {"downstream"},
                   {"state"},
                   {"address"},
                   {"threads", true},
                   {"busy cores", true},
                   {"resident", true},
                   {"operators", true},
                   {"location"}});
  return table.Render(rows) + ListLinks(topology);
}

}  // namespace nes
