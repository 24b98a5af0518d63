#include "nes-plan/proto/source_proto.h"

#include <utility>

#include "nes-common/status.h"
#include "nes-plan/proto/expression_proto.h"

namespace nes {

proto::Connector ToProto(const Connector& connector) {
  proto::Connector message;
  message.set_type(connector.type);
  message.mutable_options()->insert(connector.options.values().begin(),
                                    connector.options.values().end());
  return message;
}

absl::StatusOr<Connector> FromProto(Direction direction, const proto::Connector& message) {
  return Connector::Make(direction, message.type(),
                         {message.options().begin(), message.options().end()});
}

proto::InspectionRequest ToProto(const InspectionRequest& request) {
  proto::InspectionRequest message;
  *message.mutable_connector() = ToProto(request.connector);
  if (request.schema) *message.mutable_schema() = ToProto(*request.schema);
  message.set_wants_guesses(request.wants_guesses);
  message.set_may_choose_format(request.may_choose_format);
  message.set_most_content(request.most_content);
  return message;
}

absl::StatusOr<InspectionRequest> FromProto(const proto::InspectionRequest& message) {
  InspectionRequest request{.wants_guesses = message.wants_guesses(),
                            .may_choose_format = message.may_choose_format(),
                            .most_content = message.most_content()};
  NES_ASSIGN_OR_RETURN(request.connector, FromProto(Direction::kSource, message.connector()));
  if (message.has_schema()) {
    NES_ASSIGN_OR_RETURN(request.schema, FromProto(message.schema()));
  }
  return request;
}

proto::Inspection ToProto(const Inspection& inspection) {
  proto::Inspection message;
  *message.mutable_schema() = ToProto(inspection.schema);
  message.set_content(inspection.content);
  for (const Inspection::Part& part : inspection.parts) {
    proto::Inspection::Part& added = *message.add_parts();
    *added.mutable_connector() = ToProto(part.connector);
    added.mutable_guesses()->Add(part.guesses.begin(), part.guesses.end());
    added.set_is_shared(part.is_shared);
  }
  return message;
}

absl::StatusOr<Inspection> FromProto(const proto::Inspection& message) {
  Inspection inspection{.content = message.content()};
  NES_ASSIGN_OR_RETURN(inspection.schema, FromProto(message.schema()));
  if (message.parts().empty()) return InvalidInput("A source must have a part.");
  for (const proto::Inspection::Part& part : message.parts()) {
    NES_ASSIGN_OR_RETURN(Connector connector, FromProto(Direction::kSource, part.connector()));
    inspection.parts.push_back({.connector = std::move(connector),
                                .guesses = {part.guesses().begin(), part.guesses().end()},
                                .is_shared = part.is_shared()});
  }
  return inspection;
}

}  // namespace nes
