#pragma once

#include <functional>
#include <string>

#include "nes-rpc/endpoint.h"

namespace nes {

struct LinkMeasurement {
  double latency = 0;    // Seconds, one way: half of the quickest round trip.
  double bandwidth = 0;  // Bytes a second. 0 if it was not asked for.
};

// Measures the way to a ChannelService. For the bandwidth it sends more and more, until that takes
// a noticeable time, but less than 1.4 MB in all. `on_result` runs on the endpoint's thread, and
// only if the peer has answered.
void MeasureLink(Endpoint& endpoint, const Address& address, const std::string& worker,
                 bool wants_bandwidth, std::function<void(LinkMeasurement)> on_result);

}  // namespace nes
