#include <memory>
#include <utility>

#include "absl/time/clock.h"

#include "nes-common/ids.h"
#include "nes-common/status.h"
#include "nes-connectors/live/waiting.h"
#include "nes-plan/history.h"
#include "nes-runtime/history/histories.h"
#include "nes-runtime/metronome.h"
#include "nes-runtime/output/sink.h"

namespace nes {
namespace {

constexpr uint64_t kUsualBytesOnDisk = 1'000'000'000;
constexpr uint64_t kUsualBytesInMemory = 64'000'000;
constexpr absl::Duration kStatusInterval = absl::Milliseconds(500);

Connection DescribeWriting(const History& history) {
  if (!history.IsHeldBack()) return {.description = history.Describe()};
  return Connection::Failing("a query that reads the stream is a whole `history_size` behind");
}

// Its place is in the same journal as the rows, and comes after them. So only Finish waits for
// that.
class HistorySink final : public Sink {
 public:
  HistorySink(std::shared_ptr<History> history, History::Limits limits,
              const ConnectorContext& context)
      : history_(std::move(history)),
        limits_(limits),
        reports_(context.io, kStatusInterval,
                 [history = history_, show = context.show] { show(DescribeWriting(*history)); }) {
    history_->AddWriter();
  }
  HistorySink(const HistorySink&) = delete;
  HistorySink& operator=(const HistorySink&) = delete;
  ~HistorySink() override { history_->RemoveWriter(); }

  absl::Status Start(absl::string_view /*header*/, const std::stop_token& /*stop*/) override {
    history_->Begin(limits_);
    return absl::OkStatus();
  }

  absl::Status Resume(absl::string_view header, const Place& place,
                      const std::stop_token& stop) override {
    Place rest = place;
    writer_.bytes = rest.Pop();
    writer_.id = rest.Pop();
    written_ = history_->CountBytesOf(writer_.id);
    return Start(header, stop);
  }

  // After a restart it gets the same pieces again, so each is either new or not.
  absl::Status Write(absl::string_view bytes, const std::stop_token& stop) override {
    writer_.bytes += bytes.size();
    if (bytes.empty() || writer_.bytes <= written_) return absl::OkStatus();
    if (!history_->AwaitRoom(stop)) return Stopped();
    return WithContext(history_->Append(bytes, writer_, absl::Now()), "The stream");
  }

  void NoteRunOut() override { history_->RunOut(); }

  absl::Status Finish(const std::stop_token& stop) override {
    return history_->AwaitStored(stop) ? absl::OkStatus() : Stopped();
  }

  absl::StatusOr<Place> Settle(const std::stop_token& /*stop*/) override {
    return Place{
        .numbers = {static_cast<int64_t>(writer_.id), static_cast<int64_t>(writer_.bytes)}};
  }

  bool has_transactions() const override { return true; }

 private:
  const std::shared_ptr<History> history_;
  const History::Limits limits_;
  Metronome reports_;
  History::Writer writer_{.id = MakeUniqueNumber()};
  uint64_t written_ = 0;  // Before a restart.
};

absl::StatusOr<std::unique_ptr<Sink>> Open(const Options& options,
                                           const ConnectorContext& context) {
  NES_ASSIGN_OR_RETURN(std::shared_ptr<History> history,
                       context.histories->Provide(options.GetText(kHistoryId)));
  History::Limits limits{.bytes = context.histories->are_on_disk() ? kUsualBytesOnDisk
                                                                   : kUsualBytesInMemory};
  if (options.Has(kHistoryAge)) limits.age = options.GetDuration(kHistoryAge);
  if (options.Has(kHistorySize)) limits.bytes = options.GetCount(kHistorySize);
  return std::make_unique<HistorySink>(std::move(history), limits, context);
}

const SinkRegistration kHistorySink(DeclareHistory(Direction::kSink), Open);

}  // namespace
}  // namespace nes
