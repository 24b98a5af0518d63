#include "nes-coordinator/query/quality_status.h"

#include <optional>

#include "absl/strings/str_format.h"

#include "nes-common/quantity.h"
#include "nes-common/suggestion.h"

namespace nes {
namespace {

void WarnOfDrops(const std::string& worker, const proto::Report& report,
                 proto::QueryStatus& status) {
  const proto::Report::Shedding& shedding = report.shedding();
  if (report.shed_rows() > shedding.rows()) {
    status.add_warnings(absl::StrFormat("Worker `%s` has dropped %s at its --spool-quota.", worker,
                                        CountOf(report.shed_rows() - shedding.rows(), "row")));
  }
  if (shedding.rows() == 0) return;
  std::string warning = absl::StrFormat("Worker `%s` has shed %s to keep up", worker,
                                        CountOf(shedding.rows(), "row"));
  if (!report.ended() && shedding.kept_now() < 1)
    absl::StrAppendFormat(&warning, ", and now keeps %s%%",
                          DescribeRate(100 * shedding.kept_now()));
  status.add_warnings(warning + ".");
}

}  // namespace

void DescribeQuality(const Quality& quality,
                     const std::map<std::string, const proto::Report*>& reports,
                     proto::QueryStatus& status) {
  std::optional<double> by_delay;
  double offered = 0;
  double kept = 0;
  double useful = 0;
  for (const auto& [worker, report] : reports) {
    WarnOfDrops(worker, *report, status);
    offered += report->shedding().offered();
    kept += report->shedding().kept();
    useful += report->shedding().useful();
    if (!report->has_latency()) continue;
    status.mutable_latency()->set_p50_seconds(report->latency().p50_seconds());
    status.mutable_latency()->set_p95_seconds(report->latency().p95_seconds());
    status.mutable_latency()->set_p99_seconds(report->latency().p99_seconds());
    if (!quality.delay.empty()) by_delay = report->latency().utility();
  }
  if (by_delay) status.set_utility(*by_delay);
  if (offered == 0) return;
  const double by_value = quality.value.empty() ? 1 : useful / offered;
  status.set_kept_share(kept / offered);
  status.set_utility(by_delay.value_or(1) * quality.share.At(kept / offered) * by_value);
}

}  // namespace nes
