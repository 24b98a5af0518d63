#include "nes-runtime/input/sampling/sampled_source.h"

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <utility>

#include "absl/time/clock.h"

#include "nes-common/status.h"

namespace nes {

// Takes the source's calls of Wake: for ReadAhead at first, and later for the query.
class SampledSource::Relay {
 public:
  void Call() {
    std::unique_lock lock(mutex_);
    has_news_ = true;
    changed_.notify_all();
    const Wake wake = wake_;
    lock.unlock();
    if (wake) wake();
  }

  void Await(absl::Time deadline) {
    std::unique_lock lock(mutex_);
    const absl::Duration wait = std::min(deadline - absl::Now(), absl::Hours(24));
    changed_.wait_for(lock, absl::ToChronoNanoseconds(wait), [&] { return has_news_; });
    has_news_ = false;
  }

  void PassTo(Wake wake) {
    const std::scoped_lock lock(mutex_);
    wake_ = std::move(wake);
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  bool has_news_ = false;
  Wake wake_;
};

SampledSource::SampledSource(std::unique_ptr<Source> source, std::shared_ptr<Lease> lease)
    : lease_(std::move(lease)), relay_(std::make_shared<Relay>()), source_(std::move(source)) {
  source_->Start([relay = relay_] { relay->Call(); });
}

absl::Status SampledSource::ReadAhead(absl::Time deadline) {
  while (!is_complete()) {
    if (std::optional<Block> block = source_->Claim()) {
      NES_RETURN_IF_ERROR(WithContext(Append(*block), name()));
    } else if (absl::Now() < deadline) {
      relay_->Await(deadline);
    } else {
      break;
    }
  }
  return absl::OkStatus();
}

absl::Status SampledSource::Append(Block& block) {
  const size_t size_before = bytes_.size();
  bytes_.resize(size_before + block.size);
  const absl::StatusOr<size_t> size =
      block.read ? block.read(bytes_.data() + size_before) : size_t{0};
  bytes_.resize(size_before + size.value_or(0));
  if (size.ok()) ending_ = block.ending;
  if (block.receipt) receipts_.push_back(std::move(block.receipt));
  return size.status();
}

void SampledSource::Start(Wake wake) { relay_->PassTo(std::move(wake)); }

std::optional<Block> SampledSource::Claim() {
  if (std::exchange(is_delivered_, true)) return source_->Claim();
  Block block{.size = bytes_.size(), .ending = ending_};
  block.read = [bytes = std::exchange(bytes_, {})](char* destination) {
    return bytes.copy(destination, bytes.size());
  };
  block.receipt = [receipts = std::exchange(receipts_, {})] {
    for (const Receipt& receipt : receipts) receipt();
  };
  return block;
}

absl::StatusOr<std::unique_ptr<Source>> OpenSource(const Connector& connector,
                                                   const ConnectorContext& context) {
  NES_ASSIGN_OR_RETURN(const auto* type, Registry<SourceConnector>::Get(connector.type, "source"));
  return type->open(connector.options, context);
}

absl::StatusOr<std::unique_ptr<SampledSource>> SampleFiniteSource(const Connector& connector,
                                                                  ConnectorContext context) {
  context.block_size = kDefaultBlockSize;
  NES_ASSIGN_OR_RETURN(std::unique_ptr<Source> source, OpenSource(connector, context));
  if (source->is_live())
    return InvalidInput("'%s' is no longer a regular file. Try again.", source->name());
  auto sampled = std::make_unique<SampledSource>(std::move(source));
  const absl::Status read = sampled->ReadAhead(absl::InfiniteFuture());
  // A query gets the rows before any damage, and fails only when it comes there.
  if (sampled->start().bytes.empty()) NES_RETURN_IF_ERROR(read);
  return sampled;
}

}  // namespace nes
