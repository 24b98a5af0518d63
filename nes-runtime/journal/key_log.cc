#include "nes-runtime/journal/key_log.h"

#include "grpc/stored.pb.h"
#include "nes-common/status.h"

namespace nes {

absl::StatusOr<std::vector<uint64_t>> KeyLog::Load(const Journal& journal) {
  std::vector<uint64_t> keys;
  for (const auto& [block, size] : journal.List(name_)) {
    NES_ASSIGN_OR_RETURN(const auto stored, journal.ReadMessage<proto::StoredKeys>(name_, block));
    keys.insert(keys.end(), stored.hashes().begin(), stored.hashes().end());
    entries_.push_back({block, static_cast<size_t>(stored.hashes_size())});
  }
  keys_ = keys.size();
  return keys;
}

void KeyLog::Append(uint64_t block, absl::Span<const uint64_t> keys, Transaction& transaction) {
  if (keys.empty()) return;
  proto::StoredKeys stored;
  stored.mutable_hashes()->Add(keys.begin(), keys.end());
  transaction.Put(name_, block, stored.SerializeAsString());
  entries_.push_back({block, keys.size()});
  keys_ += keys.size();

  const uint64_t oldest = entries_.front().block;
  for (; keys_ - entries_.front().keys >= capacity_; entries_.pop_front())
    keys_ -= entries_.front().keys;
  if (entries_.front().block != oldest) transaction.EraseBelow(name_, entries_.front().block);
}

}  // namespace nes
