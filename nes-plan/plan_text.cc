#include "nes-plan/plan_text.h"

#include <algorithm>
#include <array>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

#include "nes-common/overloaded.h"
#include "nes-common/suggestion.h"
#include "nes-common/time/duration.h"
#include "nes-plan/history.h"

namespace nes {
namespace {

std::string Describe(Direction direction, const Connector& connector) {
  std::string text = connector.type;
  for (const char* subject : {"file_path", "topic", kTableName, kHistoryName}) {
    if (connector.options.Has(subject))
      absl::StrAppend(&text, " '", connector.options.GetText(subject), "'");
  }
  if (connector.options.Has(kHistorySince))
    absl::StrAppend(&text, " since '", connector.options.GetText(kHistorySince), "'");
  if (GetConnector(direction, connector.type).value()->hides_format) return text;
  return absl::StrCat(text, " as ", connector.format());
}

std::string Describe(const plan::Source& source) {
  std::string text = absl::StrCat("Source ", Describe(Direction::kSource, source.connector), " (",
                                  ListNames(source.schema), ")");
  if (source.event_time) {
    absl::StrAppend(&text, ", time = ", source.event_time->time.ToString(source.Output()));
  }
  return text;
}

std::string Describe(const plan::Project& project, const Schema& input) {
  std::vector<std::string> items;
  for (size_t index = 0; index < project.schema.size(); ++index) {
    const std::string text = project.expressions[index].ToString(input);
    const std::string& name = project.schema[index].name.spelling;
    items.push_back(text == name ? text : absl::StrCat(text, " AS ", name));
  }
  return absl::StrCat("Project ", absl::StrJoin(items, ", "));
}

std::string Describe(const plan::Unnest& unnest, const Schema& input) {
  return absl::StrCat("Unnest ", input[0].name.spelling, " AS ", unnest.element.spelling);
}

std::string Describe(Ticks length, const Window& window) {
  return DescribeDuration(window.tick() * length);
}

std::string Describe(const Window& window) {
  if (window.is_whole()) return "over the whole input";
  if (window.is_instants()) return "for each time";
  const bool tumbles = window.advance == window.size;
  std::string text = absl::StrCat("in ", tumbles ? "tumbling" : "sliding", " windows of ",
                                  Describe(window.size, window));
  if (!tumbles) absl::StrAppend(&text, " every ", Describe(window.advance, window));
  if (window.offset != 0) absl::StrAppend(&text, ", offset by ", Describe(window.offset, window));
  if (window.zone) absl::StrAppend(&text, ", in ", window.zone->name());
  return text;
}

std::string Describe(const Sessions& sessions, const Window& window) {
  return absl::StrCat("in sessions with a gap of ", Describe(sessions.gap, window));
}

std::string Describe(const RowWindows& windows, const Window& /*window*/) {
  return absl::StrCat(
      "in windows of ", CountOf(windows.size, "row"),
      windows.advance == windows.size ? "" : " every " + CountOf(windows.advance, "row"));
}

std::string Describe(const Thresholds& thresholds, const Window& window) {
  std::string text = "in threshold windows";
  if (thresholds.least_duration > 0) {
    absl::StrAppend(&text, " of at least ", Describe(thresholds.least_duration, window));
  }
  return thresholds.emits_on_open ? text + ", also as they open" : text;
}

std::string Describe(const plan::Delegate& delegate, const Schema& /*input*/) {
  return absl::StrCat("Engine ", delegate.engine.name.spelling, ": ", delegate.subject);
}

std::string Describe(const Aggregate& aggregate) {
  std::string text = "Aggregate";
  if (aggregate.writes_states) {
    text = aggregate.reads_states ? "Merge partial aggregates" : "Partial aggregate";
  } else if (aggregate.reads_states) {
    text = "Final aggregate";
  }
  for (const AggregateCall& call : aggregate.calls) {
    absl::StrAppend(&text, &call == aggregate.calls.data() ? " " : ", ", call.function->name, "(",
                    call.arguments.empty() ? "*" : ListNames(call.arguments), ")");
  }
  if (!aggregate.keys.empty()) absl::StrAppend(&text, " by ", ListNames(aggregate.keys));
  const auto describe_runs = [&](const auto& runs) {
    return Describe(runs, aggregate.window);
  };
  absl::StrAppend(
      &text, " ",
      aggregate.runs ? std::visit(describe_runs, *aggregate.runs) : Describe(aggregate.window));
  if (!aggregate.early_interval) return text;
  return absl::StrCat(text, ", reported every ", DescribeDuration(*aggregate.early_interval));
}

// With the side before each name that both have.
Schema NameApart(Schema left, Schema right) {
  for (Column& column : left) {
    const auto namesake = std::ranges::find(right, column.name, &Column::name);
    if (namesake == right.end()) continue;
    column.name.spelling.insert(0, "left.");
    namesake->name.spelling.insert(0, "right.");
  }
  return plan::Join::PairSchema(left, right);
}

std::string Describe(const plan::Join& join, const Schema& left, const Schema& right) {
  constexpr std::array kKinds = {"Join", "Left join", "Right join", "Full join"};
  const auto [keeps_left, keeps_right] = join.keeps_unmatched;
  return absl::StrCat(kKinds[(keeps_left ? 1 : 0) + (keeps_right ? 2 : 0)], " on ",
                      join.condition.ToString(NameApart(left, right)), " ", Describe(join.window));
}

std::string Describe(const plan::Lookup& lookup, const Schema& input) {
  Schema table = lookup.table.source.schema;
  for (Column& column : table) column.name.spelling.insert(0, lookup.table.name + ".");
  return absl::StrCat(lookup.keeps_unmatched ? "Left look up in " : "Look up in ",
                      lookup.table.name, " on ",
                      lookup.condition.ToString(plan::Join::PairSchema(table, input)));
}

std::string Describe(const plan::Apply& apply, Schema input) {
  input.resize(apply.function->parameters.size());
  return absl::StrCat(apply.function->name, "(", ListNames(input), ")");
}

std::string DescribeKeys(const std::vector<size_t>& key_columns, const Schema& schema) {
  Schema keys;
  for (const size_t column : key_columns) keys.push_back(schema[column]);
  return keys.empty() ? "" : " by " + ListNames(keys);
}

std::string Describe(const plan::KeyedOrder& order, const Schema& input) {
  return absl::StrCat(DescribeKeys(order.key_columns, input), " in the order of ",
                      input[order.time_column].name.spelling);
}

std::string Describe(const plan::Lookback& lookback, const Schema& input) {
  std::vector<std::string> calls;
  calls.reserve(lookback.calls.size());
  for (const plan::Lookback::Call& call : lookback.calls) calls.push_back(call.name.spelling);
  return absl::StrCat("Look back for ", absl::StrJoin(calls, ", "),
                      Describe(lookback.order, input));
}

std::string Describe(const plan::AsOfJoin& join, const Schema& left) {
  return absl::StrCat(join.keeps_unmatched ? "Left as-of join" : "As-of join",
                      Describe(join.orders[0], left),
                      join.within ? ", within " + Describe(*join.within, join.window) : "");
}

std::string Describe(const plan::Resample& resample, const Schema& input) {
  constexpr std::array kFills = {"linearly", "with the previous row", "with the nearest row"};
  std::string text = absl::StrCat("Resample every ", Describe(resample.step, resample.window),
                                  DescribeKeys(resample.order.key_columns, input), ", filling ",
                                  kFills[static_cast<size_t>(resample.fill)]);
  if (!resample.longest_gap) return text;
  return absl::StrCat(text, " gaps of up to ", Describe(*resample.longest_gap, resample.window));
}

std::string Describe(const plan::Match& match, const Schema& input) {
  return absl::StrCat(
      "Match ", match.text, Describe(match.order, input),
      match.longest ? ", spanning at most " + Describe(*match.longest, match.window) : "");
}

std::string Describe(const plan::Dbscan& dbscan, const Schema& input) {
  return absl::StrCat("Cluster at least ", CountOf(dbscan.least_points, "point"), " within ",
                      dbscan.metres, " m", DescribeKeys(dbscan.order.key_columns, input), " ",
                      Describe(dbscan.window));
}

std::string Describe(const plan::Infer& infer, const Schema& /*input*/) {
  return absl::StrCat("Infer ", ListNames(infer.model->declaration.results), " with ",
                      infer.model->name.spelling);
}

std::string Describe(const plan::Limit& limit) {
  if (limit.ends_after_any) return "the first rows that come";
  return absl::StrCat(
      limit.end == UINT64_MAX ? "all rows" : CountOf(limit.end - limit.first, "row"),
      limit.first > 0 ? absl::StrCat(" after the first ", limit.first) : "");
}

std::string Describe(const plan::Sort& sort, const Schema& input) {
  std::vector<std::string> keys;
  keys.reserve(sort.keys.size());
  for (const plan::SortKey& key : sort.keys) {
    keys.push_back(absl::StrCat(input[key.column].name.spelling, key.descends ? " DESC" : "",
                                key.has_nulls_first ? " NULLS FIRST" : ""));
  }
  return absl::StrCat("Sort ", sort.window.is_whole() ? "the whole input" : "each window",
                      keys.empty() ? "" : " by ", absl::StrJoin(keys, ", "),
                      sort.limit == plan::Limit() ? "" : ", keeping " + Describe(sort.limit));
}

std::string Describe(const plan::Send& send, const Schema& schema) {
  if (send.targets[0].receiver.empty())
    return absl::StrCat("Return (", ListNames(schema), ") to the client");
  std::string text =
      absl::StrCat("Send (", ListNames(schema), ")", DescribeKeys(send.key_columns, schema));
  for (const plan::Send::Target& target : send.targets) {
    absl::StrAppend(&text, &target == send.targets.data() ? " to " : ", ", target.receiver,
                    " on channel ", static_cast<uint32_t>(target.channel));
  }
  return text;
}

}  // namespace

std::string DescribeOperator(const Plan& plan) {
  return std::visit(Overloaded{
                        [](const plan::Source& source) { return Describe(source); },
                        [&](const plan::Filter& filter) {
                          return absl::StrCat("Filter ", filter.condition.ToString(plan.schema()));
                        },
                        [](const plan::Union&) { return std::string("Union"); },
                        [](const Aggregate& aggregate) { return Describe(aggregate); },
                        [&](const plan::Join& join) {
                          return Describe(join, plan.inputs()[0].schema(),
                                          plan.inputs()[1].schema());
                        },
                        [](const plan::Limit& limit) { return "Limit to " + Describe(limit); },
                        [](const plan::Sink& sink) {
                          return absl::StrCat("Sink ", Describe(Direction::kSink, sink.connector));
                        },
                        [&](const plan::Share& share) {
                          return "Share" + DescribeKeys(share.key_columns, plan.schema());
                        },
                        [&](const plan::Send& send) { return Describe(send, plan.schema()); },
                        [](const plan::Receive& receive) {
                          return absl::StrCat("Receive from ", receive.sender, " on channel ",
                                              static_cast<uint32_t>(receive.channel));
                        },
                        [&](const auto& other) { return Describe(other, plan.input().schema()); },
                    },
                    plan.operation());
}

std::string DescribePlan(const Plan& plan, size_t indent) {
  std::string text = absl::StrCat(std::string(indent, ' '), DescribeOperator(plan), "\n");
  for (const Plan& input : plan.inputs()) text += DescribePlan(input, indent + 2);
  return text;
}

}  // namespace nes
