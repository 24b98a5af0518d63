#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <utility>

#include "nes-connectors/file/locked_file.h"
#include "nes-connectors/file/pipe_source.h"
#include "nes-runtime/input/source.h"

namespace nes {
namespace {

absl::Status ReadExactly(int descriptor, uint64_t offset, size_t size, char* destination) {
  for (size_t done = 0; done < size;) {
    const ssize_t count =
        pread(descriptor, destination + done, size - done, static_cast<off_t>(offset + done));
    if (count == 0) return absl::DataLossError("The file became shorter while it was being read.");
    if (count < 0 && errno != EINTR) return SystemError(errno, "Cannot read");
    done += std::max<ssize_t>(count, 0);
  }
  return absl::OkStatus();
}

// A regular file, as long as it was when the query began. Each task reads its own block, so the
// I/O pool has no part in it.
class FileSource final : public Source {
 public:
  FileSource(std::string path, FileDescriptor descriptor, uint64_t size, size_t block_size)
      : path_(std::move(path)),
        descriptor_(std::move(descriptor)),
        size_(size),
        block_size_(block_size) {}

  std::string name() const override { return path_; }
  bool is_live() const override { return false; }
  std::optional<uint64_t> size() const override { return size_; }
  void Start(Wake /*wake*/) override {}
  void Drain() override { is_draining_ = true; }

  std::optional<Block> Claim() override {
    if (is_draining_) return Block{.ending = Ending::kDrained};
    const size_t size = std::min<uint64_t>(block_size_, size_ - offset_);
    const uint64_t offset = std::exchange(offset_, offset_ + size);
    return Block{.size = size,
                 .ending = offset_ == size_ ? Ending::kEnd : Ending::kMore,
                 .read = [descriptor = descriptor_.number(), offset, size](char* destination) {
                   return ReadExactly(descriptor, offset, size, destination);
                 }};
  }

 private:
  std::string path_;
  FileDescriptor descriptor_;
  uint64_t size_;
  size_t block_size_;
  uint64_t offset_ = 0;
  bool is_draining_ = false;
};

absl::StatusOr<std::unique_ptr<Source>> Open(const Options& options,
                                             const ConnectorContext& context) {
  const std::string& path = options.GetText("file_path");
  NES_ASSIGN_OR_RETURN(LockedFile file, LockedFile::Open(context.files, path, O_RDONLY));
  if (!file.size) return OpenPipeSource(path, std::move(file.descriptor), context);
  return std::make_unique<FileSource>(path, std::move(file.descriptor), *file.size,
                                      context.block_size);
}

const SourceRegistration kFileSource(
    {
        .name = "File",
        .summary = "Reads a file to its end. A named pipe or /dev/stdin is a live source, which "
                   "ends when its last writer closes it.",
        .options = {{.name = "file_path", .required = true, .summary = "The file to read."}},
    },
    Open);

}  // namespace
}  // namespace nes
