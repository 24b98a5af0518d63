// Where a source's feed gets its records: from a source of its own, or from one that it shares.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "absl/functional/any_invocable.h"
#include "absl/status/statusor.h"

#include "nes-plan/operators/source.h"
#include "nes-runtime/input/format/record_stream.h"
#include "nes-runtime/input/source.h"
#include "nes-runtime/journal/transaction.h"

namespace nes {

namespace proto {
class StoredSource;
}  // namespace proto

// The records that end in one block.
struct Portion {
  uint64_t number = 0;  // Of the block, from the source's start.
  size_t size = 0;      // Of the block, at most.
  Ending ending = Ending::kMore;
  // Must be called once and soon, since later portions may wait for it. Null if there is nothing.
  absl::AnyInvocable<absl::StatusOr<RecordRun>(Arena& arena)> read;

  Place place;  // Of a shared source, after the block.
  Receipt receipt;
  Instant arrival = kUnknownInstant;  // Known if the source is live.
  uint64_t skipped_rows = 0;          // Before it. See Intake::AllowShedding.

  bool is_last() const { return ending == Ending::kEnd || ending == Ending::kDrained; }
};

// Its methods follow the rules of Source's, but it may be started again for another dataflow. It
// outlives its portions.
class Intake {
 public:
  virtual ~Intake() = default;

  virtual std::string name() const = 0;
  virtual bool is_live() const = 0;
  virtual std::optional<uint64_t> size() const { return std::nullopt; }
  virtual Connection connection() const { return {}; }

  virtual void Start(Wake wake) = 0;
  virtual std::optional<Portion> Claim() = 0;
  virtual void Drain() = 0;
  virtual void SetPollInterval(absl::Duration /*interval*/) {}
  virtual void LimitBlocks(size_t /*bytes*/) {}

  // Its query keeps up by dropping rows. With `may_skip`, it would rather miss some of a shared
  // source than fail for lagging.
  virtual void AllowShedding(bool /*may_skip*/) {}

  // At a cut of a durable query: says where it stands. `transaction` is the one that stores that.
  virtual void Save(proto::StoredSource& /*stored*/, Transaction& /*transaction*/) const {}

  // Another intake at the same place. Null unless the source is shared.
  virtual std::unique_ptr<Intake> Fork() const { return nullptr; }
};

// Passes on to another all that it does not override.
class ForwardingIntake : public Intake {
 public:
  explicit ForwardingIntake(std::unique_ptr<Intake> inner) : inner_(std::move(inner)) {}

  std::string name() const override { return inner_->name(); }
  bool is_live() const override { return inner_->is_live(); }
  Connection connection() const override { return inner_->connection(); }
  void Start(Wake wake) override { inner_->Start(std::move(wake)); }
  void Drain() override { inner_->Drain(); }
  void SetPollInterval(absl::Duration interval) override { inner_->SetPollInterval(interval); }
  void LimitBlocks(size_t bytes) override { inner_->LimitBlocks(bytes); }

 protected:
  Intake& inner() const { return *inner_; }

 private:
  const std::unique_ptr<Intake> inner_;
};

// Goes on from what `stored` has of its place, its stream and its next block. `earlier_keys`
// are for Deduplicate.
absl::StatusOr<std::unique_ptr<Intake>> OpenOwnIntake(const plan::Source& source,
                                                      const ConnectorContext& context,
                                                      const proto::StoredSource& stored,
                                                      absl::Span<const uint64_t> earlier_keys = {});

}  // namespace nes
