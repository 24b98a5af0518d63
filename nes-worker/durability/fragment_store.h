#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"

#include "grpc/stored.pb.h"
#include "nes-rpc/channel/channel_receiver.h"
#include "nes-runtime/input/source_feed.h"
#include "nes-runtime/journal/outbox.h"

namespace nes {

// What one fragment of a durable query has in the journal. Pipelines are known by their index. Not
// safe for concurrent use: it serves the opening of the fragment, and then its cuts.
class FragmentStore {
 public:
  // One pipeline at a cut.
  struct Input {
    Progress progress;
    const SourceFeed* source = nullptr;
    std::optional<std::string> state;
  };

  // Reads its last cut, if it has one. All its entries' names begin with `prefix`. `journal` must
  // outlive it.
  static absl::StatusOr<std::unique_ptr<FragmentStore>> Open(Journal& journal, std::string prefix,
                                                             Outbox::Quota quota);

  // The sources in the last cuts of all fragments under `prefix` that are read from logs.
  static absl::StatusOr<std::vector<proto::StoredSource>> ListLogged(const Journal& journal,
                                                                     const std::string& prefix);

  Journal& journal() const { return journal_; }
  const std::string& prefix() const { return prefix_; }

  // These tell of the cut that was read. Without one, there is no progress.
  std::optional<Progress> ProgressOf(size_t pipeline) const;
  uint64_t ConsumedBy(size_t pipeline) const;
  absl::StatusOr<proto::StoredSource> ReadSource(size_t pipeline) const;
  absl::StatusOr<std::optional<std::string>> ReadState(size_t pipeline) const;
  uint64_t MeasureState() const;  // Of all pipelines, in bytes.
  const proto::Report& counts() const { return stored_.counts(); }

  // It keeps the receiver, since the sender may ask again for the last acknowledgement after the
  // fragment has ended.
  void AddReceiver(size_t pipeline, std::shared_ptr<ChannelReceiver> receiver);

  // In the order of the outlets.
  absl::StatusOr<std::shared_ptr<Outbox>> AddOutbox();
  const std::vector<std::shared_ptr<Outbox>>& outboxes() const { return outboxes_; }

  // All but the outboxes. The inputs are acknowledged once it is on disk.
  void Save(std::vector<Input> inputs, proto::Report counts, Transaction& transaction);

 private:
  FragmentStore(Journal& journal, std::string prefix, Outbox::Quota quota)
      : journal_(journal), prefix_(std::move(prefix)), quota_(quota) {}

  void SaveSource(size_t pipeline, const SourceFeed& source, proto::StoredSource& stored,
                  Transaction& transaction);

  Journal& journal_;
  const std::string prefix_;
  const Outbox::Quota quota_;
  proto::StoredFragment stored_;
  std::map<size_t, std::shared_ptr<ChannelReceiver>> receivers_;
  std::vector<std::shared_ptr<Outbox>> outboxes_;
  std::map<size_t, std::string> samples_;  // As last written.
};

}  // namespace nes
