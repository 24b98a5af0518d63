#pragma once

#include <memory>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "absl/time/time.h"

#include "nes-runtime/input/format/interpretation.h"
#include "nes-runtime/input/source.h"

namespace nes {

absl::StatusOr<std::unique_ptr<Source>> OpenSource(const Connector& connector,
                                                   const ConnectorContext& context);

// A source whose start is read ahead of any query. Once started, it delivers those bytes again, as
// one block, and then the rest. That is the only way to look at a pipe or a connection.
class SampledSource final : public Source {
 public:
  // `lease` is the one that the source was opened with.
  explicit SampledSource(std::unique_ptr<Source> source, std::shared_ptr<Lease> lease = nullptr);

  const std::shared_ptr<Lease>& lease() const { return lease_; }

  // Reads until the sample is complete, and waits for bytes until `deadline`. REQUIRES: Start has
  // not been called.
  absl::Status ReadAhead(absl::Time deadline);

  InputStart start() const { return {bytes_, ending_ != Ending::kMore}; }
  bool is_complete() const { return ending_ != Ending::kMore || bytes_.size() >= kSampleSize; }

  std::string name() const override { return source_->name(); }
  bool is_live() const override { return source_->is_live(); }
  Connection connection() const override { return source_->connection(); }
  void Start(Wake wake) override;
  std::optional<Block> Claim() override;
  void Drain() override { source_->Drain(); }
  Place place() const override { return is_delivered_ ? source_->place() : beginning_; }
  void SetPollInterval(absl::Duration interval) override { source_->SetPollInterval(interval); }
  void LimitBlocks(size_t bytes) override { source_->LimitBlocks(bytes); }

 private:
  class Relay;

  absl::Status Append(Block& block);

  const std::shared_ptr<Lease> lease_;
  const std::shared_ptr<Relay> relay_;
  const std::unique_ptr<Source> source_;
  const Place beginning_ = source_->place();
  std::string bytes_;
  std::vector<Receipt> receipts_;
  Ending ending_ = Ending::kMore;
  bool is_delivered_ = false;
};

// Opens a source that has an end, and reads its whole sample.
absl::StatusOr<std::unique_ptr<SampledSource>> SampleFiniteSource(const Connector& connector,
                                                                  ConnectorContext context);

}  // namespace nes
