#include "nes-connectors/file/packing/gzip_sink.h"

#define ZLIB_CONST
#include <zlib.h>

#include <array>
#include <utility>

#include "nes-common/status.h"

namespace nes {
namespace {

constexpr int kGzipWindowBits = MAX_WBITS + 16;
constexpr int kDefaultMemoryLevel = 8;

// zlib counts in 32 bits.
constexpr size_t kLargestPiece = size_t{1} << 30;

class GzipSink final : public Sink {
 public:
  GzipSink(std::unique_ptr<Sink> packed, bool has_header)
      : packed_(std::move(packed)), has_header_(has_header) {}
  GzipSink(const GzipSink&) = delete;
  GzipSink& operator=(const GzipSink&) = delete;

  ~GzipSink() override {
    // Nothing could interrupt a wait for a full pipe here, so there is none.
    std::stop_source at_once;
    at_once.request_stop();
    if (is_open_) Deflate("", Z_FINISH, at_once.get_token()).IgnoreError();
    deflateEnd(&stream_);
  }

  // Writes do not overlap, so a slower level would set the pace of the whole query.
  absl::Status Initialize() {
    const int result = deflateInit2(&stream_, Z_BEST_SPEED, Z_DEFLATED, kGzipWindowBits,
                                    kDefaultMemoryLevel, Z_DEFAULT_STRATEGY);
    if (result == Z_OK) return absl::OkStatus();
    return absl::ResourceExhaustedError("There is no memory left to write gzip.");
  }

  absl::Status Start(absl::string_view header, const std::stop_token& stop) override {
    NES_RETURN_IF_ERROR(packed_->Start("", stop));
    return Write(has_header_ ? header : "", stop);
  }

  absl::Status Write(absl::string_view bytes, const std::stop_token& stop) override {
    for (; bytes.size() > kLargestPiece; bytes.remove_prefix(kLargestPiece)) {
      NES_RETURN_IF_ERROR(Deflate(bytes.substr(0, kLargestPiece), Z_NO_FLUSH, stop));
    }
    return Deflate(bytes, Z_SYNC_FLUSH, stop);
  }

  absl::Status Finish(const std::stop_token& stop) override {
    if (is_open_) NES_RETURN_IF_ERROR(Deflate("", Z_FINISH, stop));
    return packed_->Finish(stop);
  }

  // What follows is a further member, since only the end of one can be gone back to.
  absl::StatusOr<Place> Settle(const std::stop_token& stop) override {
    if (is_open_) NES_RETURN_IF_ERROR(Deflate("", Z_FINISH, stop));
    NES_CHECK(deflateReset(&stream_) == Z_OK);
    return packed_->Settle(stop);
  }

  absl::Status Resume(absl::string_view /*header*/, const Place& place,
                      const std::stop_token& stop) override {
    return packed_->Resume("", place, stop);
  }

  bool has_transactions() const override { return packed_->has_transactions(); }

 private:
  absl::Status Deflate(absl::string_view bytes, int flush, const std::stop_token& stop) {
    is_open_ = false;
    stream_.next_in = reinterpret_cast<const Bytef*>(bytes.data());
    stream_.avail_in = static_cast<uInt>(bytes.size());
    std::array<char, size_t{64} << 10> buffer;
    do {
      stream_.next_out = reinterpret_cast<Bytef*>(buffer.data());
      stream_.avail_out = buffer.size();
      const int result = deflate(&stream_, flush);
      NES_CHECK(result != Z_STREAM_ERROR);
      NES_RETURN_IF_ERROR(packed_->Write({buffer.data(), buffer.size() - stream_.avail_out}, stop));
    } while (stream_.avail_out == 0);
    is_open_ = flush != Z_FINISH;
    return absl::OkStatus();
  }

  std::unique_ptr<Sink> packed_;
  bool has_header_;
  z_stream stream_{};
  bool is_open_ = false;  // The member has begun, lacks its end, and no write has failed.
};

}  // namespace

absl::StatusOr<std::unique_ptr<Sink>> MakeGzipSink(std::unique_ptr<Sink> packed, bool has_header) {
  auto sink = std::make_unique<GzipSink>(std::move(packed), has_header);
  NES_RETURN_IF_ERROR(sink->Initialize());
  return sink;
}

}  // namespace nes
