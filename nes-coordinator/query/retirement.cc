#include "nes-coordinator/query/retirement.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "absl/strings/str_cat.h"

#include "nes-common/quantity.h"
#include "nes-plan/plan_text.h"

namespace nes {
namespace {

bool SendsTo(const Plan& fragment, const std::set<std::string>& workers) {
  const auto* send = fragment.As<plan::Send>();
  return send != nullptr && std::ranges::any_of(send->targets, [&](const auto& target) {
           return workers.contains(target.receiver);
         });
}

// Empty if nothing is known.
std::string DescribeUndelivered(const Plan& step, const proto::Report::Operator& reported) {
  if (reported.spooled_bytes() > 0) {
    return absl::StrFormat("\n  %s had %s of output on disk when it last reported.", step.worker(),
                           DescribeBytes(static_cast<double>(reported.spooled_bytes())));
  }
  if (step.window() == nullptr || reported.has_ended()) return "";
  return absl::StrFormat("\n  The open windows on %s are lost: %s.", step.worker(),
                         DescribeOperator(step));
}

std::string DescribeReach(const plan::Receive& receive, Ticks watermark, const Window& clock) {
  if (watermark == kEndOfTime) return "";
  if (watermark == kStartOfTime)
    return absl::StrFormat("\n  Every window may lack rows from %s.", receive.sender);
  return absl::StrFormat("\n  The rows from %s are complete up to %s. Later windows may lack some.",
                         receive.sender, clock.Print(watermark));
}

}  // namespace

// A fragment comes after those that send to it, but one worker may have several.
std::set<std::string> ListBranch(const PlannedQuery& plan, const std::string& worker) {
  std::set<std::string> branch = {worker};
  for (size_t before = 0; std::exchange(before, branch.size()) < branch.size();) {
    for (const Plan& fragment : plan.fragments) {
      if (SendsTo(fragment, branch)) branch.insert(fragment.worker());
    }
  }
  return branch;
}

std::string DescribeLosses(const Generation& generation, const std::set<std::string>& branch) {
  std::string text;
  std::optional<Window> clock;
  const std::set<std::string> ended = generation.EndedSources();
  for (const Plan& source : generation.plan()->Sources()) {
    if (!branch.contains(source.worker())) continue;
    const auto& time = source.As<plan::Source>()->event_time;
    if (time && !time->window.is_whole()) clock = time->window;
    if (!ended.contains(source.label()))
      absl::StrAppendFormat(&text, "\n  It ends on %s: %s.", source.worker(),
                            DescribeOperator(source));
  }
  generation.ForEachReported([&](const Plan& step, const proto::Report::Operator& reported) {
    const auto* receive = step.As<plan::Receive>();
    if (branch.contains(step.worker())) {
      text += DescribeUndelivered(step, reported);
    } else if (receive != nullptr && branch.contains(receive->sender)) {
      text += clock ? DescribeReach(*receive, reported.watermark(), *clock) : "";
    }
  });
  return text + "\n  Whatever was read there and has not been delivered is lost.";
}

}  // namespace nes
