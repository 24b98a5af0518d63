#include "nes-rpc/channel/channel_end.h"

#include "absl/strings/str_format.h"

namespace nes {

absl::Status ChannelEnd::LinkIsDown(absl::string_view direction, const absl::Status& reason) const {
  if (!address)
    return absl::UnavailableError(absl::StrFormat("The link %s %s is down.", direction, peer));
  return absl::UnavailableError(absl::StrFormat(
      "The link %s %s at %s is down. Check that it runs, and that its --listen address can be "
      "reached from here. (%s)",
      direction, peer, address->ToString(), reason.message()));
}

}  // namespace nes
