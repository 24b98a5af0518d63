#include "nes-plan/proto/stateful_proto.h"

#include <utility>

#include "nes-common/time/zone.h"
#include "nes-plan/proto/expression_proto.h"

namespace nes {
namespace {

Bound BoundOf(bool is_end) { return is_end ? Bound::kEnd : Bound::kStart; }

void Write(const Sessions& sessions, proto::Aggregate& message) {
  message.mutable_sessions()->set_gap(sessions.gap);
}

void Write(const RowWindows& windows, proto::Aggregate& message) {
  message.mutable_row_windows()->set_size(windows.size);
  message.mutable_row_windows()->set_advance(windows.advance);
}

void Write(const Thresholds& thresholds, proto::Aggregate& message) {
  message.mutable_thresholds()->set_least_duration(thresholds.least_duration);
  message.mutable_thresholds()->set_emits_on_open(thresholds.emits_on_open);
}

std::optional<Runs> ReadRuns(const proto::Aggregate& message) {
  if (message.has_sessions()) return Sessions{message.sessions().gap()};
  if (message.has_row_windows()) {
    return RowWindows{message.row_windows().size(), message.row_windows().advance()};
  }
  if (!message.has_thresholds()) return std::nullopt;
  return Thresholds{message.thresholds().least_duration(), message.thresholds().emits_on_open()};
}

}  // namespace

proto::Window ToProto(const Window& window) {
  proto::Window message;
  message.set_size(window.size);
  message.set_time_type(NameOf(window.time_type));
  message.set_advance(window.advance);
  message.set_offset(window.offset);
  if (window.zone) message.set_zone(window.zone->name());
  return message;
}

absl::StatusOr<Window> FromProto(const proto::Window& message) {
  Window window{.size = message.size(), .advance = message.advance(), .offset = message.offset()};
  NES_ASSIGN_OR_RETURN(window.time_type, TypeFromProto(message.time_type()));
  if (!message.zone().empty()) {
    NES_ASSIGN_OR_RETURN(window.zone, LoadZone(message.zone()));
  }
  return window;
}

proto::Aggregate ToProto(const Aggregate& aggregate) {
  proto::Aggregate message;
  *message.mutable_window() = ToProto(aggregate.window);
  if (aggregate.runs) std::visit([&](const auto& runs) { Write(runs, message); }, *aggregate.runs);
  *message.mutable_keys() = ToProto(aggregate.keys);
  for (const AggregateCall& call : aggregate.calls) {
    proto::Aggregate::Call& added = *message.add_calls();
    added.set_function(call.function->name);
    *added.mutable_arguments() = ToProto(call.arguments);
    *added.mutable_result() = ToProto(call.result);
  }
  message.set_promises_end(aggregate.promises == Bound::kEnd);
  message.set_reads_states(aggregate.reads_states);
  message.set_writes_states(aggregate.writes_states);
  message.set_counts_rows(aggregate.counts_rows);
  if (aggregate.early_interval)
    message.set_early_milliseconds(absl::ToInt64Milliseconds(*aggregate.early_interval));
  message.set_position_type(NameOf(aggregate.position_type));
  return message;
}

absl::StatusOr<Aggregate> FromProto(const proto::Aggregate& message) {
  Aggregate aggregate{.runs = ReadRuns(message),
                      .promises = BoundOf(message.promises_end()),
                      .reads_states = message.reads_states(),
                      .writes_states = message.writes_states(),
                      .counts_rows = message.counts_rows()};
  if (message.has_early_milliseconds())
    aggregate.early_interval = absl::Milliseconds(message.early_milliseconds());
  NES_ASSIGN_OR_RETURN(aggregate.position_type, TypeFromProto(message.position_type()));
  NES_ASSIGN_OR_RETURN(aggregate.window, FromProto(message.window()));
  NES_ASSIGN_OR_RETURN(aggregate.keys, FromProto(message.keys()));
  for (const proto::Aggregate::Call& call : message.calls()) {
    NES_ASSIGN_OR_RETURN(const Schema arguments, FromProto(call.arguments()));
    NES_ASSIGN_OR_RETURN(const Column result, FromProto(call.result()));
    NES_ASSIGN_OR_RETURN(aggregate.calls.emplace_back(),
                         AggregateCall::Make(call.function(), arguments, result.name));
  }
  return aggregate;
}

proto::Join ToProto(const plan::Join& join) {
  proto::Join message;
  *message.mutable_window() = ToProto(join.window);
  const std::array sides = {message.mutable_left(), message.mutable_right()};
  for (size_t side = 0; side < sides.size(); ++side) {
    sides[side]->set_time_column(join.time_columns[side]);
    sides[side]->set_keeps_unmatched(join.keeps_unmatched[side]);
  }
  *message.mutable_condition() = ToProto(join.condition);
  message.set_promises_end(join.promises == Bound::kEnd);
  return message;
}

absl::StatusOr<plan::Join> FromProto(const proto::Join& message, const Schema& pair) {
  NES_ASSIGN_OR_RETURN(const Window window, FromProto(message.window()));
  NES_ASSIGN_OR_RETURN(Expression condition, FromProto(message.condition(), pair));
  return plan::Join{
      .window = window,
      .time_columns = {message.left().time_column(), message.right().time_column()},
      .keeps_unmatched = {message.left().keeps_unmatched(), message.right().keeps_unmatched()},
      .condition = std::move(condition),
      .promises = BoundOf(message.promises_end())};
}

proto::Lookback ToProto(const plan::Lookback& lookback) {
  proto::Lookback message;
  *message.mutable_window() = ToProto(lookback.window);
  message.set_time_column(lookback.order.time_column);
  message.set_position_column(lookback.order.position_column);
  message.mutable_key_columns()->Add(lookback.order.key_columns.begin(),
                                     lookback.order.key_columns.end());
  for (const plan::Lookback::Call& call : lookback.calls) {
    proto::Lookback::Call& added = *message.add_calls();
    added.set_column(call.column);
    added.set_distance(call.distance);
    added.set_counts_own_row(call.counts_own_row);
    added.set_skips_nulls(call.skips_nulls);
    added.set_name(call.name.spelling);
  }
  return message;
}

absl::StatusOr<plan::Lookback> FromProto(const proto::Lookback& message) {
  plan::Lookback lookback{.order = {.time_column = message.time_column(),
                                    .position_column = message.position_column()}};
  NES_ASSIGN_OR_RETURN(lookback.window, FromProto(message.window()));
  lookback.order.key_columns.assign(message.key_columns().begin(), message.key_columns().end());
  for (const proto::Lookback::Call& call : message.calls()) {
    lookback.calls.push_back({.column = call.column(),
                              .distance = call.distance(),
                              .counts_own_row = call.counts_own_row(),
                              .skips_nulls = call.skips_nulls(),
                              .name = {.spelling = call.name(), .quoted = true}});
  }
  return lookback;
}

proto::Limit ToProto(const plan::Limit& limit) {
  proto::Limit message;
  message.set_first(limit.first);
  message.set_end(limit.end);
  message.set_ends_after_any(limit.ends_after_any);
  return message;
}

plan::Limit FromProto(const proto::Limit& message) {
  return {
      .first = message.first(), .end = message.end(), .ends_after_any = message.ends_after_any()};
}

proto::Sort ToProto(const plan::Sort& sort) {
  proto::Sort message;
  *message.mutable_window() = ToProto(sort.window);
  for (const plan::SortKey& key : sort.keys) {
    proto::Sort::Key& added = *message.add_keys();
    added.set_column(key.column);
    added.set_descends(key.descends);
    added.set_has_nulls_first(key.has_nulls_first);
  }
  *message.mutable_limit() = ToProto(sort.limit);
  return message;
}

absl::StatusOr<plan::Sort> FromProto(const proto::Sort& message) {
  plan::Sort sort{.limit = FromProto(message.limit())};
  NES_ASSIGN_OR_RETURN(sort.window, FromProto(message.window()));
  for (const proto::Sort::Key& key : message.keys()) {
    sort.keys.push_back({key.column(), key.descends(), key.has_nulls_first()});
  }
  return sort;
}

}  // namespace nes
