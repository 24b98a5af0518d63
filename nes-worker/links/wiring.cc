#include "nes-worker/links/wiring.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"

#include "nes-plan/proto/outage_proto.h"
#include "nes-worker/links/channel_feed.h"
#include "nes-worker/links/peers.h"

namespace nes {
namespace {

absl::StatusOr<ChannelEnd> EndOf(const Wiring& wiring, ChannelId channel, const std::string& peer,
                                 bool dials) {
  const WorkerResources& resources = wiring.resources;
  if (peer.empty()) {
    return ChannelEnd{
        .query = wiring.owner, .peer = "the coordinator", .address = resources.coordinator};
  }
  ChannelEnd end{wiring.owner,
                 wiring.generation,
                 channel,
                 absl::StrCat("worker `", peer, "`"),
                 std::nullopt,
                 peer,
                 wiring.store != nullptr};
  if (!dials) return end;
  if (peer == resources.name) {
    end.address = resources.channels.endpoint().address();
    if (end.address->IsWildcard()) end.address->host = "127.0.0.1";
    return end;
  }
  const auto found = std::ranges::find(wiring.request.peers(), peer, &proto::Peer::name);
  if (found == wiring.request.peers().end())
    return InvalidInput("The plan gives no address for worker `%s`.", peer);
  NES_ASSIGN_OR_RETURN(end.address, AddressOf(*found, resources.coordinator));
  return end;
}

}  // namespace

absl::StatusOr<std::unique_ptr<Feed>> Wiring::OpenFeed(const plan::Receive& receive,
                                                       size_t pipeline) const {
  NES_ASSIGN_OR_RETURN(const ChannelEnd end,
                       EndOf(*this, receive.channel, receive.sender, receive.fetches));
  const auto receiver = ChannelReceiver::Open(resources.channels.MakeReceiverLine(end), end,
                                              store == nullptr ? 0 : store->ConsumedBy(pipeline));
  if (store == nullptr) return MakeChannelFeed(receiver, receive.schema);
  store->AddReceiver(pipeline, receiver);
  return MakeChannelFeed(receiver, receive.schema,
                         {store->ProgressOf(pipeline), FromProto(request.outages()).max_wait,
                          resources.connectors.io});
}

absl::StatusOr<Outlets> Wiring::OpenOutlets(
    const plan::Send& send, const Schema& schema,
    absl::FunctionRef<Traffic&(const std::string& receiver)> traffic_to) const {
  Outlets outlets;
  for (const auto& [channel, receiver, is_fetched] : send.targets) {
    NES_ASSIGN_OR_RETURN(const ChannelEnd end, EndOf(*this, channel, receiver, !is_fetched));
    plan::Share share{send.key_columns, outlets.size(), send.targets.size()};
    std::shared_ptr<FrameStore> frames = StoreFramesInMemory();
    if (store != nullptr) {
      NES_ASSIGN_OR_RETURN(std::shared_ptr<Outbox> outbox, store->AddOutbox());
      frames = StoreFramesIn(std::move(outbox), store->journal());
    }
    outlets.push_back(MakeChannelOutlet(resources.channels.MakeSenderLine(end), end,
                                        std::move(frames), schema, std::move(share),
                                        traffic_to(receiver)));
  }
  return outlets;
}

}  // namespace nes
