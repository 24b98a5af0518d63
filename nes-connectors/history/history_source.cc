#include <algorithm>
#include <atomic>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"

#include "nes-common/quantity.h"
#include "nes-common/status.h"
#include "nes-connectors/live/ready_block.h"
#include "nes-plan/history.h"
#include "nes-runtime/history/histories.h"
#include "nes-runtime/input/source.h"

namespace nes {
namespace {

using Hold = std::shared_ptr<History::Hold>;

constexpr uint64_t kNotableLag = 1'000'000;

// The past and the present are one series of bytes, so there is no seam between them. Its place is
// a position in that.
class HistorySource final : public Source {
 public:
  HistorySource(std::string name, std::shared_ptr<History> history, Hold first)
      : name_(std::move(name)),
        history_(std::move(history)),
        next_(std::move(first)),
        position_(next_->position()) {}

  std::string name() const override { return name_; }
  bool is_live() const override { return true; }
  Place place() const override { return {.numbers = {static_cast<int64_t>(position_)}}; }
  void Drain() override { is_drained_ = true; }

  Connection connection() const override {
    const History::Prospect prospect = history_->LookFrom(position_).value_or(History::Prospect());
    if (prospect.all_bytes >= kNotableLag)
      return {.description = DescribeBytes(static_cast<double>(prospect.all_bytes)) + " behind"};
    if (prospect.has_writer || prospect.has_run_out || prospect.all_bytes > 0) return {};
    return Connection::Failing("the query of " + name_ + " is not running");
  }

  void Start(Wake wake) override {
    wake_ = std::make_shared<const Wake>(std::move(wake));
    history_->Watch(wake_);
  }

  absl::Status Resume(Place place) override {
    NES_RETURN_IF_ERROR(MoveTo(place.Pop()));
    *committed_ = next_;
    is_durable_ = true;
    return absl::OkStatus();
  }

  // The first cut comes before any input. Afterwards only the journal's thread changes that hold.
  Receipt NoteCut() override {
    if (!std::exchange(is_durable_, true)) *committed_ = next_;
    return [committed = std::weak_ptr(committed_), hold = next_] {
      if (const std::shared_ptr<Hold> held = committed.lock()) *held = hold;
    };
  }

  std::optional<Block> Claim() override {
    if (is_drained_) return Block{.ending = Ending::kDrained};
    const absl::StatusOr<History::Prospect> prospect = history_->LookFrom(position_);
    if (!prospect.ok()) return LastBlock(prospect.status());
    const size_t size = prospect->next_bytes;
    if (size == 0)
      return prospect->has_run_out ? std::optional(Block{.ending = Ending::kEnd}) : std::nullopt;
    Block block{.size = size, .arrival = ArrivalOf(*prospect)};
    block.read = [history = history_, hold = next_,
                  size](char* destination) -> absl::StatusOr<size_t> {
      NES_RETURN_IF_ERROR(history->Read(*hold, size, destination));
      return size;
    };
    if (const absl::Status moved = MoveTo(position_ + size); !moved.ok()) return LastBlock(moved);
    return block;
  }

 private:
  absl::Status MoveTo(uint64_t position) {
    NES_ASSIGN_OR_RETURN(next_, history_->HoldAt(position));
    position_ = position;
    return absl::OkStatus();
  }

  // A query that has asked for the past is not late for it.
  Instant ArrivalOf(const History::Prospect& prospect) {
    const bool is_present = has_caught_up_;
    has_caught_up_ |= prospect.next_bytes == prospect.all_bytes;
    if (!is_present) return kUnknownInstant;
    const absl::Duration age = std::min(absl::Now() - prospect.written, absl::Hours(24 * 366));
    return SecondsAfter(SteadyNow(), -std::max(absl::ToDoubleSeconds(age), 0.0));
  }

  const std::string name_;
  const std::shared_ptr<History> history_;
  Hold next_;
  std::atomic<uint64_t> position_;                                    // That of `next_`.
  const std::shared_ptr<Hold> committed_ = std::make_shared<Hold>();  // If its query is durable.
  std::shared_ptr<const Wake> wake_;
  bool is_durable_ = false;
  bool has_caught_up_ = false;
  bool is_drained_ = false;
};

absl::StatusOr<std::unique_ptr<Source>> Open(const Options& options,
                                             const ConnectorContext& context) {
  NES_ASSIGN_OR_RETURN(std::shared_ptr<History> history,
                       context.histories->Provide(options.GetText(kHistoryId)));
  const absl::Time now = absl::Now();
  NES_ASSIGN_OR_RETURN(
      const absl::Time since,
      ResolveSince(options.Has(kHistorySince) ? options.GetText(kHistorySince) : "now", now));
  NES_ASSIGN_OR_RETURN(Hold first, history->HoldSince(since, now));
  return std::make_unique<HistorySource>(
      absl::StrCat("the stream `", options.GetText(kHistoryName), "`"), std::move(history),
      std::move(first));
}

const SourceRegistration kHistorySource(DeclareHistory(Direction::kSource), Open,
                                        [](const Options& /*options*/,
                                           const ConnectorContext& /*context*/)
                                            -> absl::StatusOr<std::vector<SourcePart>> {
                                          return std::vector<SourcePart>{{.is_live = true}};
                                        });

}  // namespace
}  // namespace nes
