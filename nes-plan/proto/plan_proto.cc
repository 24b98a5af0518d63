#include "nes-plan/proto/plan_proto.h"

#include <utility>
#include <vector>

#include "google/protobuf/io/coded_stream.h"
#include "google/protobuf/io/zero_copy_stream_impl_lite.h"

#include "nes-common/overloaded.h"
#include "nes-plan/proto/engine_proto.h"
#include "nes-plan/proto/expression_proto.h"
#include "nes-plan/proto/signal_proto.h"
#include "nes-plan/proto/source_proto.h"
#include "nes-plan/proto/stateful_proto.h"

namespace nes {
namespace {

using Node = proto::Plan::Node;
using Models = std::vector<std::shared_ptr<const Model>>;

void Write(const plan::Source& source, proto::Source& message) {
  *message.mutable_connector() = ToProto(source.connector);
  *message.mutable_schema() = ToProto(source.schema);
  message.mutable_unread_columns()->Add(source.unread_columns.begin(), source.unread_columns.end());
  if (source.event_time) {
    *message.mutable_event_time()->mutable_time() = ToProto(source.event_time->time);
    *message.mutable_event_time()->mutable_window() = ToProto(source.event_time->window);
  }
  for (const plan::Provenance& provenance : source.provenance) {
    proto::Source::Provenance& added = *message.add_provenance();
    added.set_is_position(provenance.kind == plan::Provenance::Kind::kPosition);
    added.set_is_weight(provenance.kind == plan::Provenance::Kind::kWeight);
    added.set_ordinal(provenance.ordinal);
  }
  message.set_must_end(source.must_end);
  message.set_is_inferred(source.is_inferred);
  message.set_physical_id(source.physical_id);
  message.set_twin(source.twin);
}

void Write(const plan::Source& source, Node& node) { Write(source, *node.mutable_source()); }

void Write(const plan::Filter& filter, Node& node) {
  *node.mutable_filter()->mutable_condition() = ToProto(filter.condition);
}

void Write(const plan::Project& project, Node& node) {
  *node.mutable_project()->mutable_schema() = ToProto(project.schema);
  for (const Expression& expression : project.expressions) {
    *node.mutable_project()->add_expressions() = ToProto(expression);
  }
}

void Write(const plan::Unnest& unnest, Node& node) {
  *node.mutable_unnest()->mutable_element() = ToProto(Column{.name = unnest.element});
  *node.mutable_unnest()->mutable_ordinal() = ToProto(Column{.name = unnest.ordinal});
}

void Write(const plan::Lookup& lookup, Node& node) {
  proto::Lookup& message = *node.mutable_lookup();
  message.set_name(lookup.table.name);
  Write(lookup.table.source, *message.mutable_table());
  message.set_refresh_microseconds(absl::ToInt64Microseconds(lookup.table.refresh));
  message.set_keeps_unmatched(lookup.keeps_unmatched);
  *message.mutable_condition() = ToProto(lookup.condition);
}

void Write(const plan::Apply& apply, Node& node) {
  node.mutable_apply()->set_function(apply.function->name);
  const Options::Values& options = apply.options.values();
  node.mutable_apply()->mutable_options()->insert(options.begin(), options.end());
}

void Write(const plan::Union& /*union_all*/, Node& node) { node.mutable_union_all(); }

void Write(const Aggregate& aggregate, Node& node) {
  *node.mutable_aggregate() = ToProto(aggregate);
}
void Write(const plan::Join& join, Node& node) { *node.mutable_join() = ToProto(join); }
void Write(const plan::Lookback& lookback, Node& node) {
  *node.mutable_lookback() = ToProto(lookback);
}
void Write(const plan::AsOfJoin& join, Node& node) { *node.mutable_as_of_join() = ToProto(join); }
void Write(const plan::Match& match, Node& node) { *node.mutable_match() = ToProto(match); }
void Write(const plan::Dbscan& dbscan, Node& node) { *node.mutable_dbscan() = ToProto(dbscan); }
void Write(const plan::Resample& resample, Node& node) {
  *node.mutable_resample() = ToProto(resample);
}

void Write(const plan::Sort& sort, Node& node) { *node.mutable_sort() = ToProto(sort); }
void Write(const plan::Limit& limit, Node& node) { *node.mutable_limit() = ToProto(limit); }

void Write(const plan::Delegate& delegate, Node& node) {
  *node.mutable_delegate() = ToProto(delegate);
}

void Write(const plan::Sink& sink, Node& node) {
  *node.mutable_sink()->mutable_connector() = ToProto(sink.connector);
}

void Write(const plan::Share& /*share*/, Node& /*node*/) { NES_UNREACHABLE(); }

void Write(const plan::Send& send, Node& node) {
  for (const plan::Send::Target& target : send.targets) {
    proto::Send::Target& message = *node.mutable_send()->add_targets();
    message.set_channel(static_cast<uint32_t>(target.channel));
    message.set_receiver(target.receiver);
    message.set_is_fetched(target.is_fetched);
  }
  node.mutable_send()->mutable_key_columns()->Add(send.key_columns.begin(), send.key_columns.end());
  node.mutable_send()->set_is_paced(send.is_paced);
}

void Write(const plan::Receive& receive, Node& node) {
  node.mutable_receive()->set_channel(static_cast<uint32_t>(receive.channel));
  node.mutable_receive()->set_sender(receive.sender);
  node.mutable_receive()->set_fetches(receive.fetches);
  *node.mutable_receive()->mutable_schema() = ToProto(receive.schema);
}

plan::Send ReadSend(const proto::Send& message) {
  plan::Send send{.targets = {},
                  .key_columns = {message.key_columns().begin(), message.key_columns().end()},
                  .is_paced = message.is_paced()};
  for (const proto::Send::Target& target : message.targets()) {
    send.targets.push_back({ChannelId{target.channel()}, target.receiver(), target.is_fetched()});
  }
  return send;
}

void Append(const Plan& plan, Models& models, proto::Plan& message) {
  for (const Plan& input : plan.inputs()) Append(input, models, message);
  Node& node = *message.add_nodes();
  node.set_input_count(plan.inputs().size());
  node.set_label(plan.label());
  const auto refer_to_model = [&](const plan::Infer& infer) {
    node.set_infer(std::ranges::find(models, infer.model) - models.begin());
    if (node.infer() == models.size()) models.push_back(infer.model);
  };
  std::visit(Overloaded{refer_to_model,
                        [&](const auto& operation) {
                          Write(operation, node);
                        }},
             plan.operation());
}

absl::StatusOr<plan::Source> Read(const proto::Source& message) {
  using enum plan::Provenance::Kind;
  plan::Source source{.must_end = message.must_end(),
                      .is_inferred = message.is_inferred(),
                      .physical_id = message.physical_id(),
                      .twin = message.twin()};
  for (const proto::Source::Provenance& provenance : message.provenance()) {
    const plan::Provenance::Kind other = provenance.is_weight() ? kWeight : kArrival;
    source.provenance.push_back({.kind = provenance.is_position() ? kPosition : other,
                                 .ordinal = static_cast<uint16_t>(provenance.ordinal())});
  }
  NES_ASSIGN_OR_RETURN(source.connector, FromProto(Direction::kSource, message.connector()));
  NES_ASSIGN_OR_RETURN(source.schema, FromProto(message.schema()));
  source.unread_columns = {message.unread_columns().begin(), message.unread_columns().end()};
  if (message.has_event_time()) {
    NES_ASSIGN_OR_RETURN(Expression time, FromProto(message.event_time().time(), source.Output()));
    NES_ASSIGN_OR_RETURN(const Window window, FromProto(message.event_time().window()));
    source.event_time = {.time = std::move(time), .window = window};
  }
  return source;
}

absl::StatusOr<PlanOperator> Read(const proto::Project& message, const Schema& input) {
  plan::Project project;
  NES_ASSIGN_OR_RETURN(project.schema, FromProto(message.schema()));
  for (const proto::Expression& encoded : message.expressions()) {
    NES_ASSIGN_OR_RETURN(Expression expression, FromProto(encoded, input));
    project.expressions.push_back(std::move(expression));
  }
  return project;
}

absl::StatusOr<PlanOperator> Read(const proto::Unnest& message) {
  NES_ASSIGN_OR_RETURN(Column element, FromProto(message.element()));
  NES_ASSIGN_OR_RETURN(Column ordinal, FromProto(message.ordinal()));
  return plan::Unnest{.element = std::move(element.name), .ordinal = std::move(ordinal.name)};
}

absl::StatusOr<PlanOperator> Read(const proto::Lookup& message, const Schema& input) {
  NES_ASSIGN_OR_RETURN(plan::Source table, Read(message.table()));
  NES_ASSIGN_OR_RETURN(Expression condition,
                       FromProto(message.condition(), plan::Join::PairSchema(table.schema, input)));
  const absl::Duration refresh = absl::Microseconds(message.refresh_microseconds());
  return plan::Lookup{.table = {message.name(), std::move(table), refresh},
                      .keeps_unmatched = message.keeps_unmatched(),
                      .condition = std::move(condition)};
}

absl::StatusOr<PlanOperator> Read(const proto::Apply& message) {
  plan::Apply apply;
  NES_ASSIGN_OR_RETURN(apply.function,
                       Registry<OperatorDeclaration>::Get(message.function(), "operator"));
  NES_ASSIGN_OR_RETURN(
      apply.options,
      Options::Make(apply.function->options, {message.options().begin(), message.options().end()}));
  return apply;
}

absl::StatusOr<PlanOperator> Read(const proto::Receive& message) {
  NES_ASSIGN_OR_RETURN(Schema schema, FromProto(message.schema()));
  return plan::Receive{ChannelId{message.channel()}, message.sender(), std::move(schema),
                       message.fetches()};
}

absl::StatusOr<PlanOperator> Read(const proto::Filter& message, const Schema& input) {
  NES_ASSIGN_OR_RETURN(Expression condition, FromProto(message.condition(), input));
  return plan::Filter{std::move(condition)};
}

absl::StatusOr<PlanOperator> Read(const proto::Sink& message) {
  NES_ASSIGN_OR_RETURN(Connector connector, FromProto(Direction::kSink, message.connector()));
  return plan::Sink{std::move(connector)};
}

absl::StatusOr<PlanOperator> Read(const proto::Join& message, const std::vector<Plan>& inputs) {
  if (inputs.size() != 2) return InvalidInput("A join must have two inputs.");
  return FromProto(message, plan::Join::PairSchema(inputs[0].schema(), inputs[1].schema()));
}

absl::StatusOr<PlanOperator> ReadInfer(size_t model, const Models& models) {
  if (model >= models.size()) return InvalidInput("A plan lacks its model.");
  return plan::Infer{models[model]};
}

absl::StatusOr<PlanOperator> Read(const Node& node, const std::vector<Plan>& inputs,
                                  const Models& models) {
  const Schema input = inputs.empty() ? Schema() : inputs.front().schema();
  switch (node.kind_case()) {
    case Node::kSource:
      return Read(node.source());
    case Node::kFilter:
      return Read(node.filter(), input);
    case Node::kProject:
      return Read(node.project(), input);
    case Node::kUnnest:
      return Read(node.unnest());
    case Node::kLookup:
      return Read(node.lookup(), input);
    case Node::kApply:
      return Read(node.apply());
    case Node::kUnionAll:
      return plan::Union{};
    case Node::kAggregate:
      return FromProto(node.aggregate());
    case Node::kJoin:
      return Read(node.join(), inputs);
    case Node::kLookback:
      return FromProto(node.lookback());
    case Node::kAsOfJoin:
      return FromProto(node.as_of_join());
    case Node::kResample:
      return FromProto(node.resample());
    case Node::kMatch:
      return FromProto(node.match(), input);
    case Node::kDbscan:
      return FromProto(node.dbscan());
    case Node::kInfer:
      return ReadInfer(node.infer(), models);
    case Node::kSort:
      return FromProto(node.sort());
    case Node::kLimit:
      return FromProto(node.limit());
    case Node::kDelegate:
      return FromProto(node.delegate());
    case Node::kSink:
      return Read(node.sink());
    case Node::kSend:
      return ReadSend(node.send());
    case Node::kReceive:
      return Read(node.receive());
    case Node::KIND_NOT_SET:
      break;
  }
  return InvalidInput("A plan has an operator that this version does not know.");
}

}  // namespace

proto::Plan ToProto(const Plan& plan) {
  proto::Plan message;
  Models models;
  Append(plan, models, message);
  for (const auto& model : models) *message.add_models() = ToProto(*model);
  return message;
}

absl::StatusOr<Plan> FromProto(const proto::Plan& message) {
  Models models;
  for (const proto::Model& model : message.models()) {
    NES_ASSIGN_OR_RETURN(models.emplace_back(), FromProto(model));
  }
  std::vector<Plan> stack;
  for (const Node& node : message.nodes()) {
    NES_ASSIGN_OR_RETURN(std::vector<Plan> inputs, PopOperands(stack, node.input_count()));
    NES_ASSIGN_OR_RETURN(PlanOperator operation, Read(node, inputs, models));
    NES_ASSIGN_OR_RETURN(Plan plan, Plan::Check(std::move(operation), std::move(inputs)));
    stack.push_back(node.label().empty() ? std::move(plan) : plan.Labelled(node.label()));
  }
  if (stack.size() != 1) return InvalidInput("A plan must have exactly one root.");
  return stack[0];
}

std::string ToBytes(const proto::Plan& message) {
  std::string bytes;
  {
    google::protobuf::io::StringOutputStream stream(&bytes);
    google::protobuf::io::CodedOutputStream coded(&stream);
    coded.SetSerializationDeterministic(true);
    message.SerializeToCodedStream(&coded);
  }
  return bytes;
}

}  // namespace nes
