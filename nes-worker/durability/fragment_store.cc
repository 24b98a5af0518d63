#include "nes-worker/durability/fragment_store.h"

#include "absl/strings/str_cat.h"

#include "nes-common/status.h"
#include "nes-runtime/journal/stored_values.h"

namespace nes {
namespace {

constexpr const char* kCut = "cut";
constexpr const char* kState = "state";
constexpr const char* kSamples = "samples";

}  // namespace

absl::StatusOr<std::unique_ptr<FragmentStore>> FragmentStore::Open(Journal& journal,
                                                                   std::string prefix,
                                                                   Outbox::Quota quota) {
  std::unique_ptr<FragmentStore> store(new FragmentStore(journal, std::move(prefix), quota));
  if (journal.Has(store->prefix_ + kCut, 0)) {
    NES_ASSIGN_OR_RETURN(store->stored_,
                         journal.ReadMessage<proto::StoredFragment>(store->prefix_ + kCut, 0));
  }
  return store;
}

absl::StatusOr<std::vector<proto::StoredSource>> FragmentStore::ListLogged(
    const Journal& journal, const std::string& prefix) {
  std::vector<proto::StoredSource> sources;
  for (const std::string& name : journal.ListNames(prefix)) {
    if (!name.ends_with(kCut)) continue;
    NES_ASSIGN_OR_RETURN(const auto cut, journal.ReadMessage<proto::StoredFragment>(name, 0));
    for (const proto::StoredFragment::Pipeline& pipeline : cut.pipelines()) {
      if (pipeline.source().log() != 0) sources.push_back(pipeline.source());
    }
  }
  return sources;
}

std::optional<Progress> FragmentStore::ProgressOf(size_t pipeline) const {
  if (std::cmp_greater_equal(pipeline, stored_.pipelines_size())) return std::nullopt;
  return FromProto(stored_.pipelines(static_cast<int>(pipeline)).progress());
}

uint64_t FragmentStore::ConsumedBy(size_t pipeline) const {
  return ProgressOf(pipeline) ? stored_.pipelines(static_cast<int>(pipeline)).consumed() : 0;
}

absl::StatusOr<proto::StoredSource> FragmentStore::ReadSource(size_t pipeline) const {
  proto::StoredSource source = stored_.pipelines(static_cast<int>(pipeline)).source();
  if (source.stream().has_samples()) {
    NES_ASSIGN_OR_RETURN(*source.mutable_stream()->mutable_samples(),
                         journal_.ReadMessage<proto::StoredSamples>(prefix_ + kSamples, pipeline));
  }
  return source;
}

absl::StatusOr<std::optional<std::string>> FragmentStore::ReadState(size_t pipeline) const {
  if (!journal_.Has(prefix_ + kState, pipeline)) return std::nullopt;
  NES_ASSIGN_OR_RETURN(std::string state, journal_.Read(prefix_ + kState, pipeline));
  return state;
}

uint64_t FragmentStore::MeasureState() const {
  uint64_t bytes = 0;
  for (const auto& [pipeline, size] : journal_.List(prefix_ + kState)) bytes += size;
  return bytes;
}

void FragmentStore::AddReceiver(size_t pipeline, std::shared_ptr<ChannelReceiver> receiver) {
  receivers_[pipeline] = std::move(receiver);
}

absl::StatusOr<std::shared_ptr<Outbox>> FragmentStore::AddOutbox() {
  NES_ASSIGN_OR_RETURN(
      std::shared_ptr<Outbox> outbox,
      Outbox::Open(journal_, absl::StrCat(prefix_, "out", outboxes_.size()), quota_));
  return outboxes_.emplace_back(std::move(outbox));
}

void FragmentStore::Save(std::vector<Input> inputs, proto::Report counts,
                         Transaction& transaction) {
  proto::StoredFragment cut;
  *cut.mutable_counts() = std::move(counts);
  for (size_t index = 0; index < inputs.size(); ++index) {
    Input& input = inputs[index];
    proto::StoredFragment::Pipeline& pipeline = *cut.add_pipelines();
    *pipeline.mutable_progress() = ToProto(input.progress);
    if (input.source != nullptr)
      SaveSource(index, *input.source, *pipeline.mutable_source(), transaction);
    if (input.state) transaction.Put(prefix_ + kState, index, *std::move(input.state));
    if (const auto found = receivers_.find(index); found != receivers_.end()) {
      pipeline.set_consumed(found->second->consumed());
      transaction.Then(
          std::bind_front(&ChannelReceiver::Commit, found->second, pipeline.consumed()));
    }
  }
  transaction.Put(prefix_ + kCut, 0, cut.SerializeAsString());
}

// Samples are large, and seldom change.
void FragmentStore::SaveSource(size_t pipeline, const SourceFeed& source,
                               proto::StoredSource& stored, Transaction& transaction) {
  source.Save(stored, transaction);
  if (!stored.stream().has_samples()) return;
  std::string samples = stored.stream().samples().SerializeAsString();
  stored.mutable_stream()->mutable_samples()->Clear();
  if (samples == samples_[pipeline]) return;
  transaction.Put(prefix_ + kSamples, pipeline, samples);
  samples_[pipeline] = std::move(samples);
}

}  // namespace nes
