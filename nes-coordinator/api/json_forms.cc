#include "nes-coordinator/api/json_forms.h"

#include <algorithm>

#include "nes-common/json/compose.h"

namespace nes {
namespace {

using json::Array;
using json::Boolean;
using json::Count;
using json::Measure;
using json::Object;
using json::String;
using json::StringOrNull;

std::string OfChannel(const proto::QueryStatus::Link& link) {
  return Object({{"from", String(link.from())},
                 {"to", String(link.to())},
                 {"rows", Count(link.rows())},
                 {"bytes", Count(link.bytes())}});
}

std::string OfOperator(const proto::QueryStatus::Operator& entry) {
  return Object(
      {{"operator", String(entry.description())},
       {"depth", Count(entry.depth())},
       {"worker", String(entry.worker())},
       {"rows_in", Count(entry.rows_in())},
       {"rows_out", Count(entry.rows_out())},
       {"rate", Measure(entry.rate(), entry.has_rate())},
       {"selectivity", Measure(entry.selectivity(), entry.has_selectivity())},
       {"cost_nanoseconds", Measure(entry.cost_nanoseconds(), entry.has_cost_nanoseconds())},
       {"watermark", StringOrNull(entry.watermark())},
       {"connection", StringOrNull(entry.connection())}});
}

std::string OfLatency(const proto::QueryStatus::Latency& latency) {
  return Object({{"p50", Measure(latency.p50_seconds())},
                 {"p95", Measure(latency.p95_seconds())},
                 {"p99", Measure(latency.p99_seconds())}});
}

std::string OfQuery(const proto::QueryStatus& query) {
  return Object(
      {{"name", String(query.name())},
       {"state", String(query.state())},
       {"placement", String(query.placement())},
       {"durable", Boolean(query.is_durable())},
       {"moves", Count(query.moves())},
       {"rows_in", Count(query.rows_in())},
       {"rows_out", Count(query.rows_out())},
       {"bad_rows", Count(query.bad_rows())},
       {"late_rows", Count(query.late_rows())},
       {"shed_rows", Count(query.shed_rows())},
       {"malformed_values", Count(query.malformed_values())},
       {"memory_bytes", Count(query.memory_bytes())},
       {"latency_seconds", query.has_latency() ? OfLatency(query.latency()) : json::kNull},
       {"utility", Measure(query.utility(), query.has_utility())},
       {"kept_share", Measure(query.kept_share(), query.has_kept_share())},
       {"links", Array(query.links(), OfChannel)},
       {"warnings", Array(query.warnings(), String)},
       {"operators", Array(query.operators(), OfOperator)},
       {"findings", Array(query.findings(), String)},
       {"troubles", Array(query.troubles(), String)},
       {"error", StringOrNull(query.error())}});
}

std::string OfLink(const proto::Topology::Link& link) {
  return Object({{"to", String(link.to())},
                 {"latency_seconds", Measure(link.latency_seconds())},
                 {"latency_origin", String(link.latency_origin())},
                 {"bytes_per_second", Measure(link.bytes_per_second())},
                 {"bandwidth_origin", String(link.bandwidth_origin())}});
}

std::string OfTraffic(const proto::Topology::Traffic& traffic) {
  return Object({{"to", StringOrNull(traffic.to())},
                 {"bytes", Count(traffic.bytes())},
                 {"bytes_per_second", Measure(traffic.bytes_per_second())}});
}

std::string OfWorker(const proto::Topology::Worker& worker) {
  return Object({{"name", String(worker.name())},
                 {"tier", String(worker.tier())},
                 {"downstream", Array(worker.downstream(), String)},
                 {"connected", Boolean(worker.connected())},
                 {"drained", Boolean(worker.drained())},
                 {"address", worker.connected() ? String(worker.address()) : json::kNull},
                 {"threads", Count(worker.threads())},
                 {"cpu", Measure(worker.cpu())},
                 {"busy_cores", Measure(worker.busy_cores(), worker.connected())},
                 {"memory", Count(worker.memory(), worker.has_memory())},
                 {"resident_bytes", Count(worker.resident_bytes(), worker.connected())},
                 {"capacity", Count(worker.capacity(), worker.has_capacity())},
                 {"operators", Count(worker.operators())},
                 {"location", StringOrNull(worker.location())},
                 {"links", Array(worker.links(), OfLink)},
                 {"traffic", Array(worker.traffic(), OfTraffic)}});
}

std::string OfSubmitted(const proto::Submission::Query& query) {
  return Object({{"name", String(query.name())},
                 {"returns_rows", Boolean(query.returns_rows())},
                 {"was_running", Boolean(query.was_running())}});
}

std::string OfAnswer(const proto::Answer& answer) {
  if (!answer.has_listing()) return Object({{"text", String(answer.explanation())}});
  return Object(
      {{"columns", Array(answer.listing().columns(), String)}, {"rows", ToJson(answer.listing())}});
}

}  // namespace

std::string ToJson(const proto::QueryStatus& query) { return OfQuery(query); }

std::string ToJson(const proto::StatusReply& status) {
  return Object({{"queries", Array(status.queries(), OfQuery)}});
}

std::string ToJson(const proto::Topology& topology) {
  return Object({{"workers", Array(topology.workers(), OfWorker)}});
}

std::string ToJson(const proto::Listing& listing) {
  return Array(listing.rows(), [&](const proto::Listing::Row& row) {
    std::string object = "{";
    for (int index = 0; index < std::min(row.cells_size(), listing.columns_size()); ++index) {
      const proto::Listing::Cell& cell = row.cells(index);
      absl::StrAppend(
          &object, index > 0 ? ", " : "", String(listing.columns(index)), ": ",
          cell.has_text() ? String(cell.text()) : Count(cell.number(), cell.has_number()));
    }
    return object + "}";
  });
}

std::string ToJson(const proto::Submission& submission) {
  return Object({{"queries", Array(submission.queries(), OfSubmitted)},
                 {"answers", Array(submission.answers(), OfAnswer)},
                 {"notes", Array(submission.notes(), String)},
                 {"dropped", Array(submission.dropped(), OfQuery)}});
}

}  // namespace nes
