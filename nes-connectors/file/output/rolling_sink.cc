#include "nes-connectors/file/output/rolling_sink.h"

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <utility>

#include "absl/time/clock.h"

#include "nes-common/status.h"

namespace nes {
namespace {

using Clock = std::chrono::steady_clock;

// The clock's nanoseconds overflow after 292 years.
constexpr absl::Duration kLongestInterval = absl::Hours(24 * 365 * 100);

class RollingSink final : public Sink {
 public:
  explicit RollingSink(Rolling rolling) : rolling_(std::move(rolling)) {}

  ~RollingSink() override {
    timer_ = std::jthread();
    if (status_.ok() && !is_durable_) FinishFile().IgnoreError();
  }

  absl::Status Start(absl::string_view header, const std::stop_token& /*stop*/) override {
    if (rolling_.has_header) header_ = std::string(header);
    if (rolling_.interval) timer_ = std::jthread(std::bind_front(&RollingSink::RollOnTime, this));
    return absl::OkStatus();
  }

  absl::Status Write(absl::string_view bytes, const std::stop_token& stop) override {
    const std::scoped_lock lock(mutex_);
    while (status_.ok() && !bytes.empty()) status_ = WriteSome(bytes, stop);
    return status_;
  }

  absl::Status Finish(const std::stop_token& /*stop*/) override {
    const std::scoped_lock lock(mutex_);
    if (status_.ok()) status_ = FinishFile();
    return status_;
  }

  absl::StatusOr<Place> Settle(const std::stop_token& stop) override {
    const std::scoped_lock lock(mutex_);
    is_durable_ = true;
    NES_RETURN_IF_ERROR(status_);
    if (file_ == nullptr) return Place();
    NES_ASSIGN_OR_RETURN(Place place, file_->Settle(stop));
    place.bytes = path_;
    return place;
  }

  // The file that was being written is cut back and finished. One that has been finished since may
  // have been collected, so it stays as it is.
  absl::Status Resume(absl::string_view header, const Place& place,
                      const std::stop_token& stop) override {
    is_durable_ = true;
    if (!place.bytes.empty()) {
      NES_ASSIGN_OR_RETURN(std::unique_ptr<Sink> file, rolling_.open(place.bytes));
      const absl::Status resumed = file->Resume(header, place, stop);
      if (!absl::IsDataLoss(resumed)) {
        NES_RETURN_IF_ERROR(resumed);
        path_ = place.bytes;
        file_ = std::move(file);
        NES_RETURN_IF_ERROR(FinishFile());
      }
    }
    return Start(header, stop);
  }

 private:
  // Takes as many of `records` as belong in the current file.
  absl::Status WriteSome(absl::string_view& records, const std::stop_token& stop) {
    // Under a steady load, the timer may have to wait long for the lock.
    if (IsDue()) NES_RETURN_IF_ERROR(FinishFile());
    const bool is_new = file_ == nullptr;
    if (is_new) NES_RETURN_IF_ERROR(BeginFile(stop));
    size_t size = rolling_.record_ends.MeasureFitting(records, room_);
    if (is_new && size == 0) size = rolling_.record_ends.MeasureFirst(records);
    NES_RETURN_IF_ERROR(file_->Write(records.substr(0, size), stop));
    records.remove_prefix(size);
    UseRoom(size);
    return records.empty() && room_ > 0 ? absl::OkStatus() : FinishFile();
  }

  absl::Status BeginFile(const std::stop_token& stop) {
    path_ = rolling_.names.Next(absl::Now());
    NES_ASSIGN_OR_RETURN(file_, rolling_.open(path_));
    room_ = rolling_.size;
    UseRoom(header_.size());
    if (rolling_.interval) {
      const absl::Duration interval = std::min(*rolling_.interval, kLongestInterval);
      deadline_ = Clock::now() + absl::ToChronoNanoseconds(interval);
      file_begun_.notify_one();
    }
    return file_->Start(header_, stop);
  }

  absl::Status FinishFile() {
    if (file_ == nullptr) return absl::OkStatus();
    deadline_.reset();
    if (is_durable_) NES_RETURN_IF_ERROR(file_->Settle({}).status());
    // Closed first, so that whoever finds the final name does not find it locked.
    NES_RETURN_IF_ERROR(std::exchange(file_, nullptr)->Finish({}));
    return rolling_.names.MarkFinished(path_, /*syncs=*/is_durable_);
  }

  void UseRoom(uint64_t size) { room_ -= std::min(room_, size); }
  bool IsDue() const { return deadline_ && Clock::now() >= *deadline_; }

  // On a thread of its own, because it waits for the disk, which the I/O pool must not.
  void RollOnTime(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (status_.ok() && !stop.stop_requested()) {
      if (IsDue()) {
        status_ = FinishFile();
      } else if (const std::optional<Clock::time_point> deadline = deadline_) {
        file_begun_.wait_until(lock, stop, *deadline, [&] { return deadline_ != deadline; });
      } else {
        file_begun_.wait(lock, stop, [&] { return deadline_.has_value(); });
      }
    }
  }

  Rolling rolling_;
  std::string header_;

  std::mutex mutex_;
  std::condition_variable_any file_begun_;
  absl::Status status_;         // The first error. The timer's is reported by the next call.
  std::unique_ptr<Sink> file_;  // Null between files.
  std::string path_;
  bool is_durable_ = false;
  uint64_t room_ = 0;
  std::optional<Clock::time_point> deadline_;
  std::jthread timer_;
};

}  // namespace

std::unique_ptr<Sink> MakeRollingSink(Rolling rolling) {
  return std::make_unique<RollingSink>(std::move(rolling));
}

}  // namespace nes
