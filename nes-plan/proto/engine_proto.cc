#include "nes-plan/proto/engine_proto.h"

#include "nes-common/status.h"
#include "nes-plan/proto/expression_proto.h"
#include "nes-plan/proto/stateful_proto.h"

namespace nes {

proto::Engine ToProto(const Engine& engine) {
  proto::Engine message;
  message.mutable_name()->set_name(engine.name.spelling);
  message.mutable_name()->set_quoted(engine.name.quoted);
  message.mutable_settings()->set_type(engine.type);
  message.mutable_settings()->mutable_options()->insert(engine.options.values().begin(),
                                                        engine.options.values().end());
  return message;
}

absl::StatusOr<Engine> FromProto(const proto::Engine& message) {
  const proto::Connector& settings = message.settings();
  return Engine::Make({message.name().name(), message.name().quoted()}, settings.type(),
                      {settings.options().begin(), settings.options().end()});
}

proto::Delegate ToProto(const plan::Delegate& delegate) {
  proto::Delegate message;
  *message.mutable_window() = ToProto(delegate.window);
  message.set_promises_end(delegate.promises == Bound::kEnd);
  message.mutable_time_columns()->Add(delegate.time_columns.begin(), delegate.time_columns.end());
  *message.mutable_schema() = ToProto(delegate.schema);
  *message.mutable_engine() = ToProto(delegate.engine);
  message.set_subject(delegate.subject);
  message.set_query(delegate.query);
  return message;
}

absl::StatusOr<plan::Delegate> FromProto(const proto::Delegate& message) {
  plan::Delegate delegate{
      .promises = message.promises_end() ? Bound::kEnd : Bound::kStart,
      .time_columns = {message.time_columns().begin(), message.time_columns().end()},
      .subject = message.subject(),
      .query = message.query()};
  NES_ASSIGN_OR_RETURN(delegate.window, FromProto(message.window()));
  NES_ASSIGN_OR_RETURN(delegate.schema, FromProto(message.schema()));
  NES_ASSIGN_OR_RETURN(delegate.engine, FromProto(message.engine()));
  return delegate;
}

}  // namespace nes
