#include "nes-plan/history.h"

#include <algorithm>
#include <optional>

#include "absl/strings/ascii.h"
#include "absl/strings/strip.h"

#include "nes-common/data/constant.h"
#include "nes-common/status.h"
#include "nes-common/suggestion.h"
#include "nes-common/time/duration.h"

namespace nes {
namespace {

std::vector<OptionDeclaration> LimitOptions() {
  return {{.name = kHistoryAge,
           .kind = OptionKind::kDuration,
           .summary = "For how long its rows are kept. Default: as long as there is room."},
          {.name = kHistorySize,
           .kind = OptionKind::kBytes,
           .summary = "The most that is kept. Default: 1 GB in a data directory, else 64 MB."}};
}

}  // namespace

std::string HistoryIdOf(const Plan& step) {
  const Connector* connector = nullptr;
  if (const auto* source = step.As<plan::Source>()) connector = &source->connector;
  if (const auto* sink = step.As<plan::Sink>()) connector = &sink->connector;
  return connector != nullptr && IsStream(*connector) ? connector->options.GetText(kHistoryId) : "";
}

std::vector<OptionDeclaration> StreamOptions() {
  std::vector<OptionDeclaration> of_sources = CommonOptions(Direction::kSource);
  std::erase_if(of_sources, [](const OptionDeclaration& option) {
    return option.name != "host" && option.name != "max_delay" && option.name != "idle_timeout";
  });
  return JoinOptions({LimitOptions(), of_sources});
}

OptionDeclaration HistorySinceOption() {
  return {.name = kHistorySince,
          .summary =
              "Where it begins in the history of its streams: at the 'start', so long ago "
              "as '10 MIN', or at a timestamp. Default: now.",
          .check = [](absl::string_view since) {
            return ResolveSince(since, absl::UnixEpoch()).status();
          }};
}

absl::StatusOr<absl::Time> ResolveSince(absl::string_view since, absl::Time now) {
  const std::string text = absl::AsciiStrToLower(absl::StripAsciiWhitespace(since));
  if (text == "start") return absl::InfinitePast();
  if (text == "now") return absl::InfiniteFuture();
  if (const auto age = ParseDuration(absl::StripSuffix(text, " ago")); age.ok()) return now - *age;
  const bool is_number = std::ranges::all_of(text, absl::ascii_isdigit);
  if (const std::optional<Constant> time = Constant::Parse(Type::kTimestamp, since);
      time && !is_number)
    return absl::FromUnixMicros(static_cast<int64_t>(time->bits));
  return InvalidInput(
      "`since` is 'start', an age such as '10 MIN', or a time such as '2026-03-01T10:00:00Z', but "
      "this is %s.",
      Excerpt(since));
}

Declaration DeclareHistory(Direction direction) {
  Declaration declaration{.name = kHistoryConnector,
                          .options = JoinOptions({{{.name = kHistoryName, .required = true},
                                                   {.name = kHistoryId, .required = true}},
                                                  LimitOptions()}),
                          .is_always_live = true,
                          .fixed_options = {{"format", kHistoryFormat}},
                          .hides_format = true,
                          .is_internal = true};
  if (direction == Direction::kSource) declaration.options.push_back(HistorySinceOption());
  return declaration;
}

}  // namespace nes
