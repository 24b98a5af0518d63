#include <fcntl.h>

#include <algorithm>
#include <utility>

#include "nes-common/file/locked_file.h"
#include "nes-connectors/file/paced_file.h"
#include "nes-connectors/live/descriptor_input.h"
#include "nes-connectors/text/delimiters.h"
#include "nes-runtime/input/source.h"

namespace nes {
namespace {

// A regular file, as long as it was when the query began. Each task reads its own block, so the
// I/O pool has no part in it.
class FileSource final : public Source {
 public:
  FileSource(std::string path, LockedFile file, size_t block_size)
      : path_(std::move(path)),
        file_(std::move(file)),
        size_(*file_.size),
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
                 .read = [this, offset, size](char* destination) -> absl::StatusOr<size_t> {
                   NES_RETURN_IF_ERROR(file_.Read(offset, size, destination));
                   return size;
                 }};
  }

 private:
  std::string path_;
  LockedFile file_;
  uint64_t size_;
  size_t block_size_;
  uint64_t offset_ = 0;
  bool is_draining_ = false;
};

absl::StatusOr<std::unique_ptr<Source>> Open(const Options& options,
                                             const ConnectorContext& context) {
  const std::string& path = options.GetText("file_path");
  NES_ASSIGN_OR_RETURN(LockedFile file, LockedFile::Open(context.files, path, O_RDONLY));
  if (options.Has("rows_per_second")) {
    if (!file.size) {
      return InvalidInput(
          "'%s' is not a regular file, so its writer sets the pace. Leave out rows_per_second.",
          path);
    }
    return MakeLiveSource(path,
                          PaceFile(std::move(file.descriptor), TerminatorOf(options).back(),
                                   options.GetNumber("rows_per_second"), context.io),
                          context);
  }
  if (!file.size) {
    NES_ASSIGN_OR_RETURN(auto input, WatchDescriptor(std::move(file.descriptor), context.io));
    return MakeLiveSource(path, std::move(input), context);
  }
  return std::make_unique<FileSource>(path, std::move(file), context.block_size);
}

absl::Status CheckOptions(const Options& options) {
  if (!options.Has("rows_per_second") || options.GetNumber("rows_per_second") > 0) {
    return absl::OkStatus();
  }
  return InvalidInput("`rows_per_second` must be above 0. To read at full speed, leave it out.");
}

const SourceRegistration kFileSource(
    {
        .name = "File",
        .summary = "Reads a file to its end. A named pipe or /dev/stdin is a live source, which "
                   "ends when its last writer closes it.",
        .options =
            {{.name = "file_path", .required = true, .summary = "The file to read."},
             {.name = "rows_per_second",
              .kind = OptionKind::kNumber,
              .summary =
                  "Replay this many lines a second, as a live source. Default: all at once."}},
        .check_options = CheckOptions,
    },
    Open);

}  // namespace
}  // namespace nes
