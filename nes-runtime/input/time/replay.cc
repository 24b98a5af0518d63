#include "nes-runtime/input/time/replay.h"

#include <algorithm>
#include <chrono>
#include <mutex>
#include <utility>

#include "absl/strings/str_cat.h"

#include "nes-common/conversion/printing/print_value.h"
#include "nes-common/status.h"
#include "nes-common/time/duration.h"
#include "nes-runtime/input/time/timetable.h"
#include "nes-runtime/metronome.h"

namespace nes {
namespace {

using Clock = std::chrono::steady_clock;

constexpr absl::Duration kTick = absl::Milliseconds(10);

// Holds one block of the finite source at a time, as whole records. When they are all out, it hands
// out an empty block whose task reads the next.
class ReplayedSource final : public Source {
 public:
  ReplayedSource(std::unique_ptr<Source> source, RecordStream stream, Timetable timetable,
                 IoPool& io)
      : source_(std::move(source)),
        io_(io),
        stream_(std::move(stream)),
        timetable_(std::move(timetable)) {}

  std::string name() const override { return source_->name(); }
  bool is_live() const override { return true; }

  Connection connection() const override {
    const std::scoped_lock lock(mutex_);
    if (next_ == departures_.size()) return {};
    const absl::Duration wait = absl::Trunc(departures_[next_].due - Elapsed(), absl::Seconds(1));
    if (wait <= absl::ZeroDuration()) return {};
    return {.description = "the next row is due in " + DescribeDuration(wait)};
  }

  void Start(Wake wake) override {
    start_ = Clock::now() - absl::ToChronoNanoseconds(elapsed_);
    wake_ = wake;
    metronome_.emplace(io_, kTick, wake);
    source_->Start(std::move(wake));
  }

  void Drain() override { is_draining_ = true; }

  Place place() const override {
    Place place = beginning_;
    place.numbers.push_back(static_cast<int64_t>(std::max(departed_, to_skip_)));
    place.numbers.push_back(absl::ToInt64Nanoseconds(elapsed_));
    return place;
  }

  // It reads from the start again, and leaves out what has departed. The clock has stood still.
  absl::Status Resume(Place place) override {
    elapsed_ = absl::Nanoseconds(place.Pop());
    to_skip_ = place.Pop();
    beginning_ = place;
    return source_->Resume(std::move(place));
  }

  std::optional<Block> Claim() override {
    if (is_draining_) return Block{.ending = Ending::kDrained};
    const std::scoped_lock lock(mutex_);
    if (next_ < departures_.size()) return TakeDue();
    std::optional<Block> block = is_refilling_ ? std::nullopt : source_->Claim();
    if (!block) return std::nullopt;
    is_refilling_ = true;
    return Block{.read = [this, block = *std::move(block)](char* /*destination*/) mutable {
      return Refill(block);
    }};
  }

 private:
  absl::Duration Elapsed() const { return absl::FromChrono(Clock::now() - start_); }

  std::optional<Block> TakeDue() {
    const size_t due =
        std::ranges::upper_bound(departures_, Elapsed(), {}, &Timetable::Departure::due) -
        departures_.begin();
    if (due <= next_) return std::nullopt;
    const Timetable::Departure& first = departures_[std::exchange(next_, due)];
    const size_t begin = first.offset;
    const bool is_last = due == departures_.size();
    std::string bytes =
        records_.substr(begin, (is_last ? records_.size() : departures_[due].offset) - begin);
    const uint64_t before = std::exchange(departed_, departed_ + bytes.size());
    if (before < to_skip_) bytes.erase(0, to_skip_ - before);
    elapsed_ = Elapsed();
    Block block{.size = bytes.size(), .ending = is_last ? ending_ : Ending::kMore};
    block.arrival = start_ + absl::ToChronoNanoseconds(std::max(first.due, absl::ZeroDuration()));
    block.read = [bytes = std::move(bytes)](char* destination) {
      return bytes.copy(destination, bytes.size());
    };
    return block;
  }

  absl::StatusOr<size_t> Refill(Block& block) {
    Arena arena;
    char* bytes =
        arena.Allocate<char>(RecordStream::kHeadroom + block.size) + RecordStream::kHeadroom;
    NES_ASSIGN_OR_RETURN(const size_t size, block.read ? block.read(bytes) : size_t{0});
    NES_ASSIGN_OR_RETURN(const RecordRun run,
                         stream_.Add({bytes, size}, block.ending, /*gives_up=*/false, arena));
    std::vector<Timetable::Departure> departures = timetable_.Schedule(run, arena);
    {
      const std::scoped_lock lock(mutex_);
      records_ = std::string(run.records.view());
      departures_ = std::move(departures);
      next_ = 0;
      ending_ = block.ending;
      is_refilling_ = false;
    }
    wake_();
    return 0;
  }

  const std::unique_ptr<Source> source_;
  IoPool& io_;
  Wake wake_;
  std::optional<Metronome> metronome_;
  Clock::time_point start_;
  Place beginning_ = source_->place();
  absl::Duration elapsed_;  // At the last departure.
  uint64_t departed_ = 0;   // In bytes.
  uint64_t to_skip_ = 0;
  bool is_draining_ = false;

  // Only for Refill.
  RecordStream stream_;
  Timetable timetable_;

  mutable std::mutex mutex_;
  std::string records_;
  std::vector<Timetable::Departure> departures_;
  size_t next_ = 0;
  Ending ending_ = Ending::kMore;
  bool is_refilling_ = false;
};

}  // namespace

std::vector<OptionDeclaration> WithPacingOptions(std::vector<OptionDeclaration> options) {
  options.push_back(
      {.name = "rows_per_second",
       .kind = OptionKind::kNumber,
       .summary = "Replay this many rows a second, as a live source. Default: all at once."});
  options.push_back({.name = "replay_speed",
                     .kind = OptionKind::kNumber,
                     .summary = "Replay at this multiple of event time, as a live source: 60 takes "
                                "a second for each minute."});
  options.push_back({.name = "time_column",
                     .summary = "The time that `replay_speed` goes by: a TIMESTAMP, or an integer "
                                "in milliseconds. Default: the first TIMESTAMP."});
  options.push_back({.name = "replay_from",
                     .summary = "The time at which that replay begins. Earlier rows come at once. "
                                "Default: that of the first row."});
  return options;
}

absl::Status CheckPacingOptions(const Options& options) {
  if (options.Has("rows_per_second") && options.Has("replay_speed")) {
    return InvalidInput("`rows_per_second` and `replay_speed` both set the pace. Remove one.");
  }
  for (const char* name : {"rows_per_second", "replay_speed"}) {
    if (!options.Has(name) || options.GetNumber(name) > 0) continue;
    return InvalidInput("`%s` must be above 0. To read at full speed, leave it out.", name);
  }
  for (const char* name : {"time_column", "replay_from"}) {
    if (!options.Has(name) || options.Has("replay_speed")) continue;
    return InvalidInput("`%s` is for a replay. Add replay_speed, or leave it out.", name);
  }
  return absl::OkStatus();
}

bool IsPaced(const Options& options) {
  return options.Has("rows_per_second") || options.Has("replay_speed");
}

bool FollowsEventTime(const Options& options) {
  return options.Has("replay_speed") && !options.Has("replay_from");
}

Options::Values ReplayFrom(absl::Time time) {
  std::string text;
  AppendTimestamp(absl::ToUnixMicros(time), text);
  return {{"replay_from", text}};
}

absl::StatusOr<std::optional<absl::Time>> FirstTimeIn(InputStart start,
                                                      const Expectation& expected) {
  NES_ASSIGN_OR_RETURN(Timetable timetable, Timetable::Make(expected));
  NES_ASSIGN_OR_RETURN(Interpretation interpretation, Interpret(start, expected));
  RecordStream stream(std::move(interpretation));
  Arena arena;
  char* bytes = arena.Allocate<char>(start.bytes.size());
  std::ranges::copy(start.bytes, bytes);
  const Ending ending = start.is_whole ? Ending::kEnd : Ending::kMore;
  NES_ASSIGN_OR_RETURN(const RecordRun run,
                       stream.Add({bytes, start.bytes.size()}, ending, /*gives_up=*/false, arena));
  timetable.Schedule(run, arena);
  return timetable.origin();
}

absl::StatusOr<OpenedInput> Replay(std::unique_ptr<Source> source, Interpretation interpretation,
                                   const Expectation& expected, IoPool& io) {
  NES_ASSIGN_OR_RETURN(Timetable timetable, Timetable::Make(expected));
  RecordStream replayed = RecordStream::OfWholeRecords(interpretation);
  return OpenedInput{
      std::make_unique<ReplayedSource>(std::move(source), RecordStream(std::move(interpretation)),
                                       std::move(timetable), io),
      std::move(replayed)};
}

}  // namespace nes
