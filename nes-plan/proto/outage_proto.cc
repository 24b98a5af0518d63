#include "nes-plan/proto/outage_proto.h"

namespace nes {

proto::OutagePolicy ToProto(const OutagePolicy& policy) {
  proto::OutagePolicy message;
  if (!policy.waits_for_ever())
    message.set_max_wait_microseconds(absl::ToInt64Microseconds(policy.max_wait));
  message.set_rejects(policy.rejects);
  message.set_rejects_size(policy.rejects_size);
  message.set_drops_oldest(policy.drops_oldest);
  return message;
}

OutagePolicy FromProto(const proto::OutagePolicy& message) {
  OutagePolicy policy{.rejects = message.rejects(),
                      .rejects_size = message.rejects_size(),
                      .drops_oldest = message.drops_oldest()};
  if (message.has_max_wait_microseconds())
    policy.max_wait = absl::Microseconds(static_cast<int64_t>(message.max_wait_microseconds()));
  return policy;
}

}  // namespace nes
