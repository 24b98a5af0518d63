#include "nebuli/output/reports.h"

#include <algorithm>
#include <initializer_list>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

#include "nebuli/output/table.h"
#include "nes-common/conversion/utf8.h"

namespace nes {
namespace {

std::string Json(const std::string& text) {
  std::string json;
  AppendJsonString(text, json);
  return json;
}

std::string Json(uint64_t number) { return absl::StrCat(number); }

std::string Json(const proto::QueryStatus::Link& link);
std::string Json(const proto::QueryStatus::Operator& entry);
std::string Json(const proto::QueryStatus& query);
std::string Json(const proto::Topology::Worker& worker);

template <typename Element>
std::string Json(const google::protobuf::RepeatedPtrField<Element>& elements) {
  const auto append = [](std::string* json, const Element& element) {
    *json += Json(element);
  };
  return absl::StrCat("[", absl::StrJoin(elements, ", ", append), "]");
}

// Takes each member's name and its JSON.
std::string Object(std::initializer_list<std::pair<const char*, std::string>> members) {
  const auto append = [](std::string* json, const auto& member) {
    absl::StrAppend(json, "\"", member.first, "\": ", member.second);
  };
  return absl::StrCat("{", absl::StrJoin(members, ", ", append), "}");
}

std::string Json(const proto::QueryStatus::Link& link) {
  return Object({{"from", Json(link.from())},
                 {"to", Json(link.to())},
                 {"rows", Json(link.rows())},
                 {"bytes", Json(link.bytes())}});
}

std::string JsonOrNull(const std::string& text) { return text.empty() ? "null" : Json(text); }

std::string Json(const proto::QueryStatus::Operator& entry) {
  return Object({{"operator", Json(entry.description())},
                 {"depth", Json(entry.depth())},
                 {"worker", Json(entry.worker())},
                 {"rows_in", Json(entry.rows_in())},
                 {"rows_out", Json(entry.rows_out())},
                 {"watermark", JsonOrNull(entry.watermark())},
                 {"connection", JsonOrNull(entry.connection())}});
}

std::string Json(const proto::QueryStatus& query) {
  return Object({{"name", Json(query.name())},
                 {"state", Json(query.state())},
                 {"placement", Json(query.placement())},
                 {"rows_in", Json(query.rows_in())},
                 {"rows_out", Json(query.rows_out())},
                 {"bad_rows", Json(query.bad_rows())},
                 {"late_rows", Json(query.late_rows())},
                 {"shed_rows", Json(query.shed_rows())},
                 {"malformed_values", Json(query.malformed_values())},
                 {"links", Json(query.links())},
                 {"warnings", Json(query.warnings())},
                 {"operators", Json(query.operators())},
                 {"findings", Json(query.findings())},
                 {"error", JsonOrNull(query.error())}});
}

std::string Json(const proto::Topology::Worker& worker) {
  return Object({{"name", Json(worker.name())},
                 {"tier", Json(worker.tier())},
                 {"downstream", Json(worker.downstream())},
                 {"connected", worker.connected() ? "true" : "false"},
                 {"address", worker.connected() ? Json(worker.address()) : "null"},
                 {"threads", Json(worker.threads())}});
}

// So that a row fits a terminal. `explain` shows all.
std::string Shortened(const std::string& text) {
  constexpr size_t kLongest = 60;
  size_t end = 0;
  for (size_t count = 0; count < kLongest && end < text.size(); ++count) {
    end += std::max<size_t>(CharacterLength(absl::string_view(text).substr(end)), 1);
  }
  return end == text.size() ? text : text.substr(0, end) + "...";
}

std::string ListOperators(const proto::QueryStatus& query) {
  std::vector<Table::Row> rows;
  for (const proto::QueryStatus::Operator& entry : query.operators()) {
    rows.push_back({std::string(entry.depth(), ' ') + Shortened(entry.description()),
                    entry.worker(), absl::StrCat(entry.rows_in()), absl::StrCat(entry.rows_out()),
                    entry.watermark(), entry.connection()});
  }
  Table table({{"operator"},
               {"worker"},
               {"rows in", true},
               {"rows out", true},
               {"watermark"},
               {"connection"}});
  return rows.empty() ? "" : "\n" + table.Render(rows);
}

}  // namespace

std::string ListQueries(const proto::StatusReply& status) {
  if (status.queries().empty()) return "No query has been submitted.\n";
  std::vector<Table::Row> rows;
  for (const proto::QueryStatus& query : status.queries()) {
    rows.push_back({query.name(), query.state(), query.placement(), absl::StrCat(query.rows_in()),
                    absl::StrCat(query.rows_out()), absl::StrCat(query.bad_rows()),
                    absl::StrCat(query.late_rows())});
  }
  Table table({{"query"},
               {"state"},
               {"placement"},
               {"rows in", true},
               {"rows out", true},
               {"bad", true},
               {"late", true}});
  return table.Render(rows);
}

std::string DescribeQuery(const proto::QueryStatus& query) {
  proto::StatusReply alone;
  *alone.add_queries() = query;
  std::string text = ListQueries(alone) + ListOperators(query);
  std::vector<Table::Row> rows;
  for (const proto::QueryStatus::Link& link : query.links()) {
    rows.push_back({link.from(), link.to(), absl::StrCat(link.rows()), absl::StrCat(link.bytes())});
  }
  if (!rows.empty()) {
    absl::StrAppend(&text, "\n",
                    Table({{"from"}, {"to"}, {"rows", true}, {"bytes", true}}).Render(rows));
  }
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
  std::vector<Table::Row> rows;
  for (const proto::Topology::Worker& worker : topology.workers()) {
    rows.push_back({worker.name(), worker.tier(), absl::StrJoin(worker.downstream(), ", "),
                    worker.connected() ? "connected" : "absent", worker.address(),
                    worker.connected() ? absl::StrCat(worker.threads()) : ""});
  }
  Table table({{"worker"}, {"tier"}, {"downstream"}, {"state"}, {"address"}, {"threads", true}});
  return table.Render(rows);
}

std::string ToJson(const proto::StatusReply& status) {
  return Object({{"queries", Json(status.queries())}}) + "\n";
}

std::string ToJson(const proto::Topology& topology) {
  return Object({{"workers", Json(topology.workers())}}) + "\n";
}

}  // namespace nes
