#include "nes-coordinator/query/result_hub.h"

#include <chrono>
#include <utility>

#include "nes-common/data/batch_codec.h"
#include "nes-plan/proto/expression_proto.h"

namespace nes {
namespace {

constexpr size_t kMostUnreadBytes = size_t{4} << 20;

// gRPC's synchronous API can only be asked whether a client has left.
constexpr auto kDepartureCheck = std::chrono::milliseconds(100);

uint64_t CountRows(const Schema& schema, const std::string& batches) {
  uint64_t rows = 0;
  Arena arena;
  DecodeBatches(schema, batches, arena, [&](const Batch& batch) {
    rows += batch.size;
    return absl::OkStatus();
  }).IgnoreError();
  return rows;
}

}  // namespace

ResultHub::ResultHub(Schema schema, std::function<void(bool)> set_tap)
    : schema_(std::move(schema)), set_tap_(std::move(set_tap)) {}

void ResultHub::ReceiveFrom(std::shared_ptr<ChannelReceiver> channel) {
  channel->Start([weak = weak_from_this()] {
    if (const std::shared_ptr<ResultHub> self = weak.lock()) {
      const Lock lock(self->mutex_);
      self->FeedLiveOwner();
      self->changed_.notify_all();
    }
  });
  const Lock lock(mutex_);
  unowned_channel_ = std::move(channel);
}

bool ResultHub::is_unclaimed() {
  const Lock lock(mutex_);
  return unowned_channel_ != nullptr;
}

void ResultHub::Publish(const proto::TappedRows& rows) {
  const Lock lock(mutex_);
  for (Follower& follower : followers_) Offer(rows, follower);
  changed_.notify_all();
}

void ResultHub::Offer(const proto::TappedRows& rows, Follower& follower) {
  follower.missed_rows += rows.missed_rows();
  if (follower.unread_bytes > kMostUnreadBytes) {
    follower.missed_rows += rows.rows();
    return;
  }
  proto::Results& results = follower.unread.emplace_back();
  results.set_batches(rows.batches());
  results.set_missed_rows(std::exchange(follower.missed_rows, 0));
  follower.unread_bytes += sizeof(results) + results.batches().size();
}

// It runs as frames arrive, so the channel gets its credit back while the reader is stuck.
void ResultHub::FeedLiveOwner() {
  if (live_channel_ == nullptr) return;
  while (std::optional<proto::Frame> frame = live_channel_->Take().value_or(std::nullopt)) {
    proto::TappedRows rows;
    rows.set_rows(CountRows(schema_, frame->batches()));
    rows.set_batches(std::move(*frame->mutable_batches()));
    if (!rows.batches().empty()) Offer(rows, live_owner_);
    live_channel_->Consume(frame->sequence());
  }
}

void ResultHub::Close() {
  const Lock lock(mutex_);
  is_closed_ = true;
  unowned_channel_.reset();
  changed_.notify_all();
}

void ResultHub::Read(const Reader& reader) {
  Lock lock(mutex_);
  if (reader.claim != Claim::kNone && unowned_channel_ != nullptr) {
    const std::shared_ptr<ChannelReceiver> channel = std::exchange(unowned_channel_, nullptr);
    const bool stayed = reader.claim == Claim::kLive ? OwnLive(channel, reader, lock)
                                                     : OwnLossless(*channel, reader, lock);
    lock.unlock();
    if (!stayed) reader.on_owner_left();
    return;
  }
  const auto follower = followers_.emplace(followers_.end());
  set_tap_(true);
  Follow(*follower, reader, lock);
  followers_.erase(follower);
  if (followers_.empty()) set_tap_(false);
}

// A broken channel is no concern here: the query fails by it, and that closes the hub.
bool ResultHub::OwnLossless(ChannelReceiver& channel, const Reader& reader, Lock& lock) {
  bool has_schema = false;
  if (!Write(reader, {}, has_schema, lock)) return false;
  while (true) {
    if (std::optional<proto::Frame> frame = channel.Take().value_or(std::nullopt)) {
      proto::Results results;
      results.set_batches(std::move(*frame->mutable_batches()));
      if (!results.batches().empty() && !Write(reader, std::move(results), has_schema, lock)) {
        return false;
      }
      channel.Consume(frame->sequence());
    } else if (is_closed_) {
      return true;
    } else if (!Await(reader, lock)) {
      return false;
    }
  }
}

bool ResultHub::OwnLive(std::shared_ptr<ChannelReceiver> channel, const Reader& reader,
                        Lock& lock) {
  live_channel_ = std::move(channel);
  Offer({}, live_owner_);  // So that the schema does not wait for a row.
  FeedLiveOwner();
  const bool stayed = Follow(live_owner_, reader, lock);
  live_channel_.reset();
  live_owner_ = {};
  return stayed;
}

bool ResultHub::Follow(Follower& follower, const Reader& reader, Lock& lock) {
  bool has_schema = false;
  while (true) {
    proto::Results results;
    if (!follower.unread.empty()) {
      results = std::move(follower.unread.front());
      follower.unread.pop_front();
      follower.unread_bytes -= sizeof(results) + results.batches().size();
    } else if (follower.missed_rows > 0) {
      results.set_missed_rows(std::exchange(follower.missed_rows, 0));
    } else if (is_closed_) {
      return has_schema || Write(reader, {}, has_schema, lock);
    } else {
      if (!Await(reader, lock)) return false;
      continue;
    }
    if (!Write(reader, std::move(results), has_schema, lock)) return false;
  }
}

bool ResultHub::Await(const Reader& reader, Lock& lock) {
  changed_.wait_for(lock, kDepartureCheck);
  lock.unlock();
  const bool has_left = reader.has_left();
  lock.lock();
  return !has_left;
}

bool ResultHub::Write(const Reader& reader, proto::Results results, bool& has_schema,
                      Lock& lock) const {
  if (!std::exchange(has_schema, true)) *results.mutable_schema() = ToProto(schema_);
  lock.unlock();
  const bool written = reader.write(results);
  lock.lock();
  return written;
}

}  // namespace nes
