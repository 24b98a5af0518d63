#include "nes-plan/quality/quality.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"

#include "nes-common/quantity.h"
#include "nes-common/status.h"
#include "nes-common/time/duration.h"
#include "nes-plan/connector.h"

namespace nes {
namespace {

using Axis = UtilityCurve::Axis;

constexpr double kUsualGoalSeconds = 1;

template <Axis Along>
absl::Status CheckCurve(absl::string_view text) {
  return UtilityCurve::Parse(Along, text).status();
}

absl::Status CheckGoal(absl::string_view text) {
  const absl::Duration goal = ParseDuration(text).value();
  if (goal >= absl::Milliseconds(1) && goal <= absl::Hours(24)) return absl::OkStatus();
  return InvalidInput("`latency_goal` must be from '1 MS' to '1 DAY'.");
}

absl::Status CheckPriority(absl::string_view text) {
  double priority = 0;
  if (absl::SimpleAtod(text, &priority) && priority >= 0.01 && priority <= 100)
    return absl::OkStatus();
  return InvalidInput("`priority` must be from 0.01 to 100. Other queries have 1.");
}

absl::Status CheckTogether(const Options& options) {
  if (options.Has("latency_goal") && options.Has("delay_utility"))
    return InvalidInput("`latency_goal` is short for a `delay_utility`. Give one of them.");
  if (options.Has("value_column") != options.Has("value_utility")) {
    return InvalidInput(
        "Give `value_column` and `value_utility` together, as in value_column = 'celsius', "
        "value_utility = '20: 0.1, 90: 1'.");
  }
  const bool has_curve = options.Has("share_utility") || options.Has("value_utility");
  if (has_curve && options.Has("shed") && !options.GetBoolean("shed")) {
    return InvalidInput(
        "`share_utility` and `value_utility` let rows be dropped. Leave them out, or shed = "
        "FALSE.");
  }
  return absl::OkStatus();
}

UtilityCurve CurveOf(const Options& options, const std::string& name, Axis axis) {
  return options.Has(name) ? UtilityCurve::Parse(axis, options.GetText(name)).value()
                           : UtilityCurve();
}

UtilityCurve CurveForGoal(double seconds) { return UtilityCurve({{seconds, 1}, {2 * seconds, 0}}); }

}  // namespace

std::vector<OptionDeclaration> QualityOptions() {
  return {
      {.name = "latency_goal",
       .kind = OptionKind::kDuration,
       .summary = "Its results are worth 1 up to this delay, and nothing at twice that. Default: "
                  "none, or '1 SEC' if it may shed.",
       .check = CheckGoal},
      {.name = "priority",
       .kind = OptionKind::kNumber,
       .summary = "Its weight in turns and in shedding, from 0.01 to 100. Default: 1.",
       .check = CheckPriority},
      {.name = "shed",
       .kind = OptionKind::kBoolean,
       .summary = "Drop rows of its live sources rather than miss the goal. Short for "
                  "share_utility = '0%: 0, 25%: 0.5, 100%: 1'."},
      {.name = "delay_utility",
       .summary = "In place of `latency_goal`, points such as '100 MS: 1, 1 SEC: 0'.",
       .check = CheckCurve<Axis::kDelay>},
      {.name = "share_utility",
       .summary = "Lets it shed, down to the least share among points such as '25%: 0.5, 100%: 1'.",
       .check = CheckCurve<Axis::kShare>},
      {.name = "value_column", .summary = "The source's column that `value_utility` goes by."},
      {.name = "value_utility",
       .summary = "Lets it shed, the least useful rows first, by points such as '20: 0.1, 90: 1'.",
       .check = CheckCurve<Axis::kValue>},
  };
}

absl::StatusOr<Quality> Quality::Make(Options::Values settings) {
  NES_ASSIGN_OR_RETURN(const Options options, Options::Make(QualityOptions(), std::move(settings)));
  NES_RETURN_IF_ERROR(CheckTogether(options));
  Quality quality{.settings = options.values(),
                  .delay = CurveOf(options, "delay_utility", Axis::kDelay),
                  .share = CurveOf(options, "share_utility", Axis::kShare),
                  .value = CurveOf(options, "value_utility", Axis::kValue)};
  if (options.Has("priority")) quality.priority = options.GetNumber("priority");
  if (options.Has("value_column")) quality.value_column = options.GetText("value_column");
  if (options.Has("latency_goal"))
    quality.delay = CurveForGoal(absl::ToDoubleSeconds(options.GetDuration("latency_goal")));
  if (options.Has("shed") && !options.GetBoolean("shed")) quality.settings.erase("shed");
  if (quality.settings.contains("shed") && quality.share.empty() && quality.value.empty())
    quality.share = UtilityCurve({{0, 0}, {0.25, 0.5}, {1, 1}});
  quality.may_shed = !quality.share.empty() || !quality.value.empty();
  if (quality.may_shed && quality.delay.empty()) quality.delay = CurveForGoal(kUsualGoalSeconds);
  return quality;
}

double Quality::LatencyGoal() const {
  const std::vector<UtilityCurve::Point>& points = delay.points();
  const auto lower = std::ranges::find_if(
      points, [&](const auto& point) { return point.utility < points.front().utility; });
  const double level_until = std::prev(lower)->position;
  return level_until > 0 ? level_until : lower->position / 10;
}

std::optional<size_t> Quality::FindValueColumn(const Schema& schema) const {
  if (value.empty()) return std::nullopt;
  const absl::StatusOr<size_t> column = FindNamedColumn(value_column, schema);
  return column.ok() ? std::optional(*column) : std::nullopt;
}

std::vector<std::string> Quality::Describe() const {
  std::vector<std::string> lines;
  if (settings.contains("priority")) lines.push_back("Priority " + DescribeRate(priority));
  if (!delay.empty()) lines.push_back("Latency goal " + DescribeSeconds(LatencyGoal()));
  if (!may_shed) return lines;
  lines.push_back(absl::StrFormat(
      "Under overload, live sources drop up to %s%% of their rows, %s",
      DescribeRate(100 * (1 - LeastShare())),
      value.empty() ? "at random" : "the least useful by " + value_column + " first"));
  return lines;
}

}  // namespace nes
