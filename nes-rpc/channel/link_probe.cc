#include "nes-rpc/channel/link_probe.h"

#include <algorithm>
#include <cmath>
#include <memory>
#include <mutex>
#include <utility>

#include "grpc/channel.grpc.pb.h"
#include "nes-common/time/instant.h"
#include "nes-rpc/stream.h"

namespace nes {
namespace {

using Echo = Stream<proto::Ping, proto::Ping>;

constexpr int kEmptyPings = 5;  // The first also has to connect.
constexpr size_t kFirstBallast = size_t{16} << 10;
constexpr size_t kLastBallast = size_t{1} << 20;

struct Probe {
  bool wants_bandwidth;
  std::function<void(LinkMeasurement)> on_result;

  std::mutex mutex = {};
  std::shared_ptr<Echo> stream = nullptr;
  Instant sent = {};
  int answers = 0;
  size_t ballast = 0;
  double round_trip = HUGE_VAL;

  void Ping() {
    proto::Ping ping;
    ping.mutable_ballast()->resize(ballast);
    sent = SteadyNow();
    stream->Send(std::move(ping));
  }

  void OnAnswer() {
    const std::scoped_lock lock(mutex);
    if (stream == nullptr) return;
    const double elapsed = SecondsBetween(sent, SteadyNow());
    round_trip = std::min(round_trip, elapsed);
    if (++answers < kEmptyPings) return Ping();
    // TCP takes some round trips to get up to speed.
    const double noticeable = std::max(0.2, 10 * round_trip);
    if (wants_bandwidth && ballast < kLastBallast && elapsed < noticeable) {
      ballast = std::max(kFirstBallast, 4 * ballast);
      return Ping();
    }
    const double transfer = std::max(elapsed - round_trip, 1e-6);
    on_result({.latency = round_trip / 2, .bandwidth = static_cast<double>(ballast) / transfer});
    std::exchange(stream, nullptr)->Close(absl::OkStatus());
  }
};

}  // namespace

void MeasureLink(Endpoint& endpoint, const Address& address, const std::string& worker,
                 bool wants_bandwidth, std::function<void(LinkMeasurement)> on_result) {
  const auto probe = std::make_shared<Probe>(wants_bandwidth, std::move(on_result));
  const std::scoped_lock lock(probe->mutex);
  probe->stream =
      Echo::Dial(endpoint, address, worker, &proto::Channels::Stub::PrepareAsyncEcho,
                 {.on_message = [probe](const proto::Ping& /*answer*/) { probe->OnAnswer(); },
                  .on_closed =
                      [](const absl::Status& /*reason*/) {
                      }});
  if (probe->stream != nullptr) probe->Ping();
}

}  // namespace nes
