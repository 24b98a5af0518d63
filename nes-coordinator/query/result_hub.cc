#include "nes-coordinator/query/result_hub.h"

#include <chrono>
#include <utility>

#include "nes-plan/proto/expression_proto.h"

namespace nes {
namespace {

constexpr size_t kMostUnreadBytes = size_t{4} << 20;

// gRPC's synchronous API can only be asked whether a client has left.
constexpr auto kDepartureCheck = std::chrono::milliseconds(100);

}  // namespace

ResultHub::ResultHub(Schema schema, std::function<void(bool)> set_tap)
    : schema_(std::move(schema)), set_tap_(std::move(set_tap)) {}

void ResultHub::ReceiveFrom(std::shared_ptr<ChannelReceiver> channel) {
  channel->Start([weak = weak_from_this()] {
    if (const std::shared_ptr<ResultHub> self = weak.lock()) {
      const Lock lock(self->mutex_);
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
  for (Follower& follower : followers_) {
    follower.missed_rows += rows.missed_rows();
    if (follower.unread_bytes > kMostUnreadBytes) {
      follower.missed_rows += rows.rows();
      continue;
    }
    proto::Results& results = follower.unread.emplace_back();
    results.set_batches(rows.batches());
    results.set_missed_rows(std::exchange(follower.missed_rows, 0));
    follower.unread_bytes += sizeof(results) + results.batches().size();
  }
  changed_.notify_all();
}

void ResultHub::Close() {
  const Lock lock(mutex_);
  is_closed_ = true;
  unowned_channel_.reset();
  changed_.notify_all();
}

void ResultHub::Read(const Reader& reader) {
  Lock lock(mutex_);
  if (const std::shared_ptr<ChannelReceiver> channel = std::exchange(unowned_channel_, nullptr)) {
    const bool stayed = Own(*channel, reader, lock);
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
bool ResultHub::Own(ChannelReceiver& channel, const Reader& reader, Lock& lock) {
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

void ResultHub::Follow(Follower& follower, const Reader& reader, Lock& lock) {
  bool has_schema = false;
  while (!is_closed_ || !follower.unread.empty()) {
    if (follower.unread.empty()) {
      if (!Await(reader, lock)) return;
      continue;
    }
    proto::Results results = std::move(follower.unread.front());
    follower.unread.pop_front();
    follower.unread_bytes -= sizeof(results) + results.batches().size();
    if (!Write(reader, std::move(results), has_schema, lock)) return;
  }
  proto::Results last;
  last.set_missed_rows(follower.missed_rows);
  Write(reader, std::move(last), has_schema, lock);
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
