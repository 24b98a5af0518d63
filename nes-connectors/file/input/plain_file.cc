#include "nes-connectors/file/input/plain_file.h"

#include <algorithm>
#include <utility>

#include "nes-common/status.h"

namespace nes {
namespace {

class PlainFile final : public Source {
 public:
  PlainFile(std::string name, FileExtent extent, size_t block_size)
      : name_(std::move(name)),
        unclaimed_(std::move(extent)),
        size_(unclaimed_.size()),
        block_size_(block_size) {}

  std::string name() const override { return name_; }
  bool is_live() const override { return false; }
  std::optional<uint64_t> size() const override { return size_; }
  void Start(Wake /*wake*/) override {}
  void Drain() override { is_draining_ = true; }
  Place place() const override { return unclaimed_.Mark(unclaimed_.offset); }

  absl::Status Resume(Place place) override {
    NES_ASSIGN_OR_RETURN(const uint64_t offset, unclaimed_.Recognize(std::move(place)));
    size_ = unclaimed_.size();
    unclaimed_.offset = std::min(offset, *unclaimed_.file.size);
    return absl::OkStatus();
  }

  std::optional<Block> Claim() override {
    if (is_draining_) return Block{.ending = Ending::kDrained};
    const size_t size = std::min<uint64_t>(block_size_, unclaimed_.size());
    const uint64_t offset = std::exchange(unclaimed_.offset, unclaimed_.offset + size);
    return Block{.size = size,
                 .ending = unclaimed_.size() == 0 ? Ending::kEnd : Ending::kMore,
                 .read = [this, offset, size](char* destination) -> absl::StatusOr<size_t> {
                   NES_RETURN_IF_ERROR(unclaimed_.file.Read(offset, size, destination));
                   return size;
                 }};
  }

 private:
  std::string name_;
  FileExtent unclaimed_;
  uint64_t size_;
  size_t block_size_;
  bool is_draining_ = false;
};

}  // namespace

std::unique_ptr<Source> ReadPlainFile(std::string name, FileExtent extent, size_t block_size) {
  return std::make_unique<PlainFile>(std::move(name), std::move(extent), block_size);
}

}  // namespace nes
