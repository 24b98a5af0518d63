#pragma once

#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <list>
#include <memory>
#include <mutex>

#include "absl/functional/function_ref.h"

#include "grpc/client.pb.h"
#include "grpc/worker_control.pb.h"
#include "nes-common/data/schema.h"
#include "nes-rpc/channel/channel_receiver.h"

namespace nes {

// Hands one query's output to clients. Safe for concurrent use. Must be owned by a shared_ptr.
//
// A query without INTO sends its rows here over a channel, and the first reader to claim them owns
// them. Any other reader follows the tap on the query's last fragment, and misses rows rather than
// slow it.
class ResultHub : public std::enable_shared_from_this<ResultHub> {
 public:
  enum class Claim : uint8_t {
    kNone,
    kLive,      // As an owner too, it misses rows rather than slow the query.
    kLossless,  // As an owner it gets every row, and holds the query back if it is slow.
  };

  struct Reader {
    Claim claim = Claim::kLossless;
    absl::FunctionRef<bool(const proto::Results&)> write;  // False if the client has gone.
    absl::FunctionRef<bool()> has_left;
    // Called if the reader owned the rows and has left early, before their channel breaks.
    absl::FunctionRef<void()> on_owner_left;
  };

  // `set_tap` is called under the hub's lock.
  ResultHub(Schema schema, std::function<void(bool is_on)> set_tap);

  // For a query without INTO, before it starts.
  void ReceiveFrom(std::shared_ptr<ChannelReceiver> channel);

  // Whether its channel has yet to get a reader.
  bool is_unclaimed();

  void Publish(const proto::TappedRows& rows);
  void Close();

  // Writes results until the query ends or the reader leaves. The first message has the schema, and
  // no row that the query produces after that message is missed unnoticed.
  void Read(const Reader& reader);

 private:
  struct Follower {
    std::deque<proto::Results> unread;
    size_t unread_bytes = 0;
    uint64_t missed_rows = 0;
  };

  using Lock = std::unique_lock<std::mutex>;

  static void Offer(const proto::TappedRows& rows, Follower& follower);

  // These give false if the reader has left.
  bool OwnLossless(ChannelReceiver& channel, const Reader& reader, Lock& lock);
  bool OwnLive(std::shared_ptr<ChannelReceiver> channel, const Reader& reader, Lock& lock);
  bool Follow(Follower& follower, const Reader& reader, Lock& lock);
  bool Await(const Reader& reader, Lock& lock);
  bool Write(const Reader& reader, proto::Results results, bool& has_schema, Lock& lock) const;

  void FeedLiveOwner();

  const Schema schema_;
  const std::function<void(bool)> set_tap_;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::shared_ptr<ChannelReceiver> unowned_channel_;
  std::shared_ptr<ChannelReceiver> live_channel_;  // While `live_owner_` has a reader.
  Follower live_owner_;
  std::list<Follower> followers_;
  bool is_closed_ = false;
};

}  // namespace nes
