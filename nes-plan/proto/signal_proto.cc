#include "nes-plan/proto/signal_proto.h"

#include "nes-common/status.h"
#include "nes-plan/proto/expression_proto.h"
#include "nes-plan/proto/stateful_proto.h"

namespace nes {
namespace {

proto::KeyedOrder WriteOrder(const plan::KeyedOrder& order) {
  proto::KeyedOrder message;
  message.set_time_column(order.time_column);
  message.set_position_column(order.position_column);
  message.mutable_key_columns()->Add(order.key_columns.begin(), order.key_columns.end());
  return message;
}

plan::KeyedOrder ReadOrder(const proto::KeyedOrder& message) {
  return {.time_column = message.time_column(),
          .position_column = message.position_column(),
          .key_columns = {message.key_columns().begin(), message.key_columns().end()}};
}

void Write(const plan::Automaton::State& state, proto::Match::State& message) {
  for (const plan::Automaton::Edge& edge : state.edges) {
    proto::Match::Edge& added = *message.add_edges();
    added.set_variable(edge.variable);
    added.set_target(edge.target);
    added.mutable_forgets()->Add(edge.forgets.begin(), edge.forgets.end());
  }
  message.mutable_forbidden()->Add(state.forbidden.begin(), state.forbidden.end());
  message.set_accepts(state.accepts);
  message.set_accepts_at_limit(state.accepts_at_limit);
}

plan::Automaton::State Read(const proto::Match::State& message) {
  plan::Automaton::State state{
      .forbidden = {message.forbidden().begin(), message.forbidden().end()},
      .accepts = message.accepts(),
      .accepts_at_limit = message.accepts_at_limit()};
  for (const proto::Match::Edge& edge : message.edges()) {
    state.edges.push_back(
        {edge.variable(), edge.target(), {edge.forgets().begin(), edge.forgets().end()}});
  }
  return state;
}

void Write(const plan::Match::Register& one, proto::Match::Register& message) {
  message.set_kind(static_cast<proto::Match::Register::Kind>(one.kind));
  if (one.variable) message.set_variable(*one.variable);
  if (one.column) message.set_column(*one.column);
  if (one.nearer) message.set_nearer(*one.nearer);
  message.set_name(one.name.spelling);
}

plan::Match::Register Read(const proto::Match::Register& message) {
  plan::Match::Register one{.kind = static_cast<plan::Match::Register::Kind>(message.kind()),
                            .name = {.spelling = message.name(), .quoted = true}};
  if (message.has_variable()) one.variable = message.variable();
  if (message.has_column()) one.column = message.column();
  if (message.has_nearer()) one.nearer = message.nearer();
  return one;
}

void Write(const plan::Match::Variable& variable, proto::Match::Variable& message) {
  message.set_name(variable.name.spelling);
  if (variable.flag_column) message.set_flag_column(*variable.flag_column);
  if (variable.condition) *message.mutable_condition() = ToProto(*variable.condition);
}

absl::StatusOr<plan::Match::Variable> Read(const proto::Match::Variable& message,
                                           const Schema& registers) {
  plan::Match::Variable variable{.name = {message.name()}};
  if (message.has_flag_column()) variable.flag_column = message.flag_column();
  if (message.has_condition()) {
    NES_ASSIGN_OR_RETURN(variable.condition, FromProto(message.condition(), registers));
  }
  return variable;
}

}  // namespace

proto::AsOfJoin ToProto(const plan::AsOfJoin& join) {
  proto::AsOfJoin message;
  *message.mutable_window() = ToProto(join.window);
  *message.mutable_left() = WriteOrder(join.orders[0]);
  *message.mutable_right() = WriteOrder(join.orders[1]);
  message.set_keeps_unmatched(join.keeps_unmatched);
  message.set_is_strict(join.is_strict);
  if (join.within) message.set_within(*join.within);
  return message;
}

absl::StatusOr<plan::AsOfJoin> FromProto(const proto::AsOfJoin& message) {
  plan::AsOfJoin join{.orders = {ReadOrder(message.left()), ReadOrder(message.right())},
                      .keeps_unmatched = message.keeps_unmatched(),
                      .is_strict = message.is_strict()};
  NES_ASSIGN_OR_RETURN(join.window, FromProto(message.window()));
  if (message.has_within()) join.within = message.within();
  return join;
}

proto::Resample ToProto(const plan::Resample& resample) {
  proto::Resample message;
  *message.mutable_window() = ToProto(resample.window);
  *message.mutable_order() = WriteOrder(resample.order);
  message.set_step(resample.step);
  message.set_fill(static_cast<proto::Resample::Fill>(resample.fill));
  if (resample.longest_gap) message.set_longest_gap(*resample.longest_gap);
  return message;
}

absl::StatusOr<plan::Resample> FromProto(const proto::Resample& message) {
  plan::Resample resample{.order = ReadOrder(message.order()),
                          .step = message.step(),
                          .fill = static_cast<plan::Resample::Fill>(message.fill())};
  NES_ASSIGN_OR_RETURN(resample.window, FromProto(message.window()));
  if (message.has_longest_gap()) resample.longest_gap = message.longest_gap();
  return resample;
}

proto::Dbscan ToProto(const plan::Dbscan& dbscan) {
  proto::Dbscan message;
  *message.mutable_window() = ToProto(dbscan.window);
  *message.mutable_order() = WriteOrder(dbscan.order);
  message.set_latitude_column(dbscan.latitude_column);
  message.set_longitude_column(dbscan.longitude_column);
  message.set_metres(dbscan.metres);
  message.set_least_points(dbscan.least_points);
  message.set_promises_end(dbscan.promises == Bound::kEnd);
  return message;
}

absl::StatusOr<plan::Dbscan> FromProto(const proto::Dbscan& message) {
  plan::Dbscan dbscan{.order = ReadOrder(message.order()),
                      .latitude_column = message.latitude_column(),
                      .longitude_column = message.longitude_column(),
                      .metres = message.metres(),
                      .least_points = message.least_points(),
                      .promises = message.promises_end() ? Bound::kEnd : Bound::kStart};
  NES_ASSIGN_OR_RETURN(dbscan.window, FromProto(message.window()));
  return dbscan;
}

proto::Match ToProto(const plan::Match& match) {
  proto::Match message;
  *message.mutable_window() = ToProto(match.window);
  *message.mutable_order() = WriteOrder(match.order);
  message.set_text(match.text);
  for (const auto& state : match.automaton.states) Write(state, *message.add_states());
  message.set_skips_rows(match.automaton.skips_rows);
  for (const auto& variable : match.variables) Write(variable, *message.add_variables());
  for (const auto& one : match.registers) Write(one, *message.add_registers());
  if (match.longest) message.set_longest(*match.longest);
  message.set_skip(static_cast<proto::Match::Skip>(match.skip));
  message.set_skip_register(match.skip_register);
  return message;
}

absl::StatusOr<plan::Match> FromProto(const proto::Match& message, const Schema& input) {
  plan::Match match{.order = ReadOrder(message.order()),
                    .text = message.text(),
                    .automaton = {.skips_rows = message.skips_rows()},
                    .skip = static_cast<plan::Match::Skip>(message.skip()),
                    .skip_register = message.skip_register()};
  NES_ASSIGN_OR_RETURN(match.window, FromProto(message.window()));
  if (message.has_longest()) match.longest = message.longest();
  for (const auto& state : message.states()) match.automaton.states.push_back(Read(state));
  for (const auto& one : message.registers()) match.registers.push_back(Read(one));
  match.variables.resize(message.variables_size());
  if (!match.HasValidRegisters(input)) return InvalidInput("A pattern does not suit its input.");
  const Schema registers = match.Output(input);
  for (int index = 0; index < message.variables_size(); ++index) {
    NES_ASSIGN_OR_RETURN(match.variables[index], Read(message.variables(index), registers));
  }
  return match;
}

proto::Model ToProto(const Model& model) {
  proto::Model message;
  message.mutable_name()->set_name(model.name.spelling);
  message.mutable_name()->set_quoted(model.name.quoted);
  message.set_path(model.path);
  *message.mutable_input() = ToProto(model.declaration.parameters);
  *message.mutable_output() = ToProto(model.declaration.results);
  message.set_content(model.content);
  return message;
}

absl::StatusOr<std::shared_ptr<const Model>> FromProto(const proto::Model& message) {
  NES_ASSIGN_OR_RETURN(Schema input, FromProto(message.input()));
  NES_ASSIGN_OR_RETURN(Schema output, FromProto(message.output()));
  return Model::Make({message.name().name(), message.name().quoted()}, message.path(),
                     std::move(input), std::move(output), message.content());
}

}  // namespace nes
