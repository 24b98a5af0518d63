#include "nes-connectors/file/packing/unpacking_input.h"

#include <optional>
#include <string>
#include <utility>

#include "boost/asio/io_context.hpp"
#include "boost/asio/post.hpp"

#include "nes-common/status.h"
#include "nes-connectors/file/packing/inflater.h"

namespace nes {
namespace {

class UnpackingInput final : public LiveInput {
 public:
  UnpackingInput(std::unique_ptr<LiveInput> input, Compression compression, IoPool& io)
      : input_(std::move(input)), compression_(compression), io_(io) {}

  void Await(std::function<void()> on_ready) override {
    if (has_backlog_) {
      boost::asio::post(io_.context(), std::move(on_ready));
    } else {
      input_->Await(std::move(on_ready));
    }
  }

  absl::StatusOr<Ending> Read(size_t room, std::string& bytes) override {
    if (!has_backlog_) Receive(room);
    if (!is_gzip_) {
      if (ending_.value_or(Ending::kEnd) == Ending::kMore && MayBecomeSignature(received_)) {
        return Ending::kMore;
      }
      NES_ASSIGN_OR_RETURN(is_gzip_, IsGzip(received_, compression_));
    }
    if (*is_gzip_) {
      NES_RETURN_IF_ERROR(Inflate(room, bytes));
    } else {
      bytes = std::exchange(received_, {});
    }
    return has_backlog_ ? Ending::kMore : PassOnEnding();
  }

  Connection connection() const override { return input_->connection(); }

  Place place() const override {
    Place place = received_.empty() ? input_->place() : before_received_;
    place.numbers.push_back(is_gzip_ ? static_cast<int64_t>(*is_gzip_) : kUndecided);
    return place;
  }

  absl::Status Resume(Place place) override {
    if (const int64_t is_gzip = place.Pop(); is_gzip != kUndecided) is_gzip_ = is_gzip != 0;
    if (!is_gzip_.value_or(false)) return input_->Resume(std::move(place));
    return absl::FailedPreconditionError(
        "Gzip data that is followed cannot be taken up again after a restart. Start anew.");
  }

 private:
  static constexpr int64_t kUndecided = -1;

  void Receive(size_t room) {
    std::string bytes;
    if (received_.empty() && !is_gzip_) before_received_ = input_->place();
    ending_ = input_->Read(room, bytes);
    received_ = received_.empty() ? std::move(bytes) : std::move(received_) + bytes;
  }

  absl::Status Inflate(size_t room, std::string& bytes) {
    absl::string_view packed = received_;
    std::string inflated(room, '\0');
    NES_ASSIGN_OR_RETURN(const size_t size, inflater_.Inflate(packed, absl::MakeSpan(inflated)));
    bytes.assign(inflated, 0, size);
    received_.erase(0, received_.size() - packed.size());
    has_backlog_ = size == room;
    return absl::OkStatus();
  }

  absl::StatusOr<Ending> PassOnEnding() {
    NES_ASSIGN_OR_RETURN(const Ending ending, ending_);
    if (ending == Ending::kMore && !inflater_.has_given_up()) return ending;
    NES_RETURN_IF_ERROR(inflater_.CheckEnd());
    inflater_ = Inflater();
    is_gzip_.reset();
    return ending;
  }

  std::unique_ptr<LiveInput> input_;
  Compression compression_;
  IoPool& io_;
  std::string received_;                           // From the input, and not yet passed on.
  absl::StatusOr<Ending> ending_ = Ending::kMore;  // What follows those bytes.
  std::optional<bool> is_gzip_;                    // Unknown until enough bytes have come.
  Place before_received_;
  Inflater inflater_;
  bool has_backlog_ = false;  // More may be inflated without further input.
};

}  // namespace

std::unique_ptr<LiveInput> Unpack(std::unique_ptr<LiveInput> input, Compression compression,
                                  IoPool& io) {
  return std::make_unique<UnpackingInput>(std::move(input), compression, io);
}

}  // namespace nes
