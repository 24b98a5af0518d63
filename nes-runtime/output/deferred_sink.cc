#include "nes-runtime/output/deferred_sink.h"

#include <utility>

#include "absl/time/clock.h"

#include "nes-common/program/long_wait.h"
#include "nes-common/status.h"

namespace nes {
namespace {

constexpr absl::Duration kLongestWait = absl::Seconds(10);
constexpr absl::Duration kPause = absl::Milliseconds(20);

class DeferredSink final : public Sink {
 public:
  explicit DeferredSink(SinkOpener open) : open_(std::move(open)) {}

  absl::Status Start(absl::string_view header, const std::stop_token& stop) override {
    NES_RETURN_IF_ERROR(Open(stop));
    return sink_->Start(header, stop);
  }

  absl::Status Resume(absl::string_view header, const Place& place,
                      const std::stop_token& stop) override {
    NES_RETURN_IF_ERROR(Open(stop));
    return sink_->Resume(header, place, stop);
  }

  absl::Status Write(absl::string_view bytes, const std::stop_token& stop) override {
    return sink_->Write(bytes, stop);
  }

  absl::Status Flush(const std::stop_token& stop) override { return sink_->Flush(stop); }
  void NoteRunOut() override { sink_->NoteRunOut(); }
  absl::Status Finish(const std::stop_token& stop) override { return sink_->Finish(stop); }
  absl::StatusOr<Place> Settle(const std::stop_token& stop) override { return sink_->Settle(stop); }
  bool has_transactions() const override { return sink_->has_transactions(); }

 private:
  absl::Status Open(const std::stop_token& stop) {
    const absl::Time deadline = absl::Now() + kLongestWait;
    absl::StatusOr<std::unique_ptr<Sink>> opened = open_();
    while (absl::IsResourceExhausted(opened.status()) && absl::Now() < deadline &&
           !stop.stop_requested()) {
      AnnounceLongWait();
      absl::SleepFor(kPause);
      opened = open_();
    }
    NES_ASSIGN_OR_RETURN(sink_, std::move(opened));
    return absl::OkStatus();
  }

  const SinkOpener open_;
  std::unique_ptr<Sink> sink_;
};

}  // namespace

std::unique_ptr<Sink> MakeDeferredSink(SinkOpener open) {
  return std::make_unique<DeferredSink>(std::move(open));
}

}  // namespace nes
