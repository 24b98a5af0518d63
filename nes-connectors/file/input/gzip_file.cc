#include "nes-connectors/file/input/gzip_file.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <utility>

#include "nes-common/status.h"
#include "nes-connectors/file/packing/inflater.h"
#include "nes-connectors/live/ready_block.h"

namespace nes {
namespace {

class GzipFile final : public Source {
 public:
  GzipFile(std::string name, FileExtent extent, size_t block_size)
      : name_(std::move(name)), block_size_(block_size), unread_(std::move(extent)) {}

  std::string name() const override { return name_; }
  bool is_live() const override { return false; }
  void Start(Wake wake) override { wake_ = std::move(wake); }
  void Drain() override { is_draining_ = true; }
  Place place() const override { return unread_.Mark(inflated_); }

  // There is no way into the middle of gzip data but from its start.
  absl::Status Resume(Place place) override {
    NES_ASSIGN_OR_RETURN(const uint64_t position, unread_.Recognize(std::move(place)));
    std::string skipped;
    while (inflated_ < position && !has_run_out_) {
      skipped.resize(std::min<uint64_t>(kDefaultBlockSize, position - inflated_));
      NES_ASSIGN_OR_RETURN(const size_t size, Fill(absl::MakeSpan(skipped)));
      has_run_out_ = size < skipped.size();
    }
    return absl::OkStatus();
  }

  std::optional<Block> Claim() override {
    if (is_draining_) return Block{.ending = Ending::kDrained};
    if (is_reading_.exchange(true)) return std::nullopt;
    if (has_run_out_) return LastBlock(inflater_.CheckEnd());
    return Block{.size = block_size_, .read = [this](char* destination) {
                   return ReadBlock(destination);
                 }};
  }

 private:
  absl::StatusOr<size_t> ReadBlock(char* destination) {
    absl::StatusOr<size_t> size = Fill({destination, block_size_});
    has_run_out_ = size.value_or(0) < block_size_;
    is_reading_ = false;
    wake_();
    return size;
  }

  // Packed bytes that are left over are read again for the next block. That costs little, and
  // spares each file of a glob a buffer.
  absl::StatusOr<size_t> Fill(absl::Span<char> block) {
    std::array<char, size_t{32} << 10> buffer;
    size_t filled = 0;
    do {
      const auto size = std::min<uint64_t>({buffer.size(), block.size(), unread_.size()});
      NES_RETURN_IF_ERROR(unread_.file.Read(unread_.offset, size, buffer.data()));
      absl::string_view packed(buffer.data(), size);
      NES_ASSIGN_OR_RETURN(const size_t inflated, inflater_.Inflate(packed, block.subspan(filled)));
      unread_.offset += size - packed.size();
      filled += inflated;
    } while (filled < block.size() && unread_.size() > 0 && !inflater_.has_given_up());
    inflated_ += filled;
    return filled;
  }

  std::string name_;
  size_t block_size_;
  Wake wake_;
  bool is_draining_ = false;

  // Whoever sets this owns the members below, until it is cleared.
  std::atomic<bool> is_reading_ = false;
  FileExtent unread_;
  Inflater inflater_;
  uint64_t inflated_ = 0;
  bool has_run_out_ = false;
};

}  // namespace

std::unique_ptr<Source> ReadGzipFile(std::string name, FileExtent extent, size_t block_size) {
  return std::make_unique<GzipFile>(std::move(name), std::move(extent), block_size);
}

}  // namespace nes
