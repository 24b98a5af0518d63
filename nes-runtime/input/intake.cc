#include "nes-runtime/input/intake.h"

#include <algorithm>
#include <chrono>
#include <utility>

#include "nes-common/status.h"
#include "nes-runtime/dataflow/wake_relay.h"
#include "nes-runtime/input/format/record_cutter.h"
#include "nes-runtime/input/messages/deduplication.h"
#include "nes-runtime/input/opened_input.h"
#include "nes-runtime/journal/stored_values.h"
#include "nes-runtime/metronome.h"

namespace nes {
namespace {

// How often to see whether lines have been kept back for too long.
constexpr auto kOverdueCheck = std::chrono::milliseconds(RecordCutter::kPatience) / 4;

class OwnIntake final : public Intake {
 public:
  OwnIntake(OpenedInput input, const ConnectorContext& context, uint64_t blocks)
      : io_(context.io),
        is_shared_(context.lease != nullptr),
        source_(std::move(input.source)),
        cutter_(std::move(input.records), blocks),
        blocks_(blocks) {}

  std::string name() const override { return source_->name(); }
  bool is_live() const override { return source_->is_live(); }
  std::optional<uint64_t> size() const override { return source_->size(); }
  Connection connection() const override { return source_->connection(); }

  void Start(Wake wake) override {
    if (Wake first = relay_.PassTo(std::move(wake))) {
      wake_ = first;
      source_->Start(std::move(first));
      if (!cutter_.IsAtRest(blocks_)) KeepTime();
    }
  }

  std::optional<Portion> Claim() override {
    if (std::optional<Block> block = source_->Claim()) {
      KeepTime();
      return MakePortion(*std::move(block));
    }
    if (!metronome_) return std::nullopt;
    if (cutter_.TakeOverdue()) return MakePortion({});
    // The source can then sleep until bytes come.
    if (cutter_.IsAtRest(blocks_) && Clock::now() - heard_ > kOverdueCheck) metronome_.reset();
    return std::nullopt;
  }

  void Drain() override { source_->Drain(); }
  void SetPollInterval(absl::Duration interval) override { source_->SetPollInterval(interval); }
  void LimitBlocks(size_t bytes) override { source_->LimitBlocks(bytes); }

  void Save(proto::StoredSource& stored, Transaction& transaction) const override {
    if (Receipt receipt = source_->NoteCut()) transaction.Then(std::move(receipt));
    stored.set_next_block(blocks_);
    *stored.mutable_place() = ToProto(source_->place());
    cutter_.stream().Save(*stored.mutable_stream());
  }

 private:
  using Clock = std::chrono::steady_clock;

  void KeepTime() {
    if (!source_->is_live()) return;
    heard_ = Clock::now();
    if (!metronome_) metronome_.emplace(io_, absl::FromChrono(kOverdueCheck), wake_);
  }

  Portion MakePortion(Block block) {
    Portion portion{.number = blocks_++,
                    .size = block.size,
                    .ending = block.ending,
                    .receipt = std::move(block.receipt)};
    if (source_->is_live()) portion.arrival = std::min(block.arrival, SteadyNow());
    if (is_shared_) portion.place = source_->place();
    portion.read = [this, number = portion.number, block = std::move(block)](Arena& arena) mutable {
      return cutter_.ReadAndCut(number, block, arena);
    };
    return portion;
  }

  IoPool& io_;
  const bool is_shared_;
  const std::unique_ptr<Source> source_;
  RecordCutter cutter_;
  WakeRelay relay_;
  Wake wake_;
  std::optional<Metronome> metronome_;
  Clock::time_point heard_;
  uint64_t blocks_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Intake>> OpenOwnIntake(const plan::Source& source,
                                                      const ConnectorContext& context,
                                                      const proto::StoredSource& stored,
                                                      absl::Span<const uint64_t> earlier_keys) {
  NES_ASSIGN_OR_RETURN(OpenedInput input, OpenInput(source, context));
  if (stored.has_place()) {
    NES_RETURN_IF_ERROR(
        WithContext(input.source->Resume(FromProto(stored.place())), input.source->name()));
  }
  if (stored.has_stream()) NES_RETURN_IF_ERROR(input.records.Restore(stored.stream()));
  auto intake = std::make_unique<OwnIntake>(std::move(input), context, stored.next_block());
  if (!source.connector.options.Has(kDeduplicateBy)) return intake;
  return Deduplicate(std::move(intake), source, earlier_keys);
}

}  // namespace nes
