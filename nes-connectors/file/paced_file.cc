#include "nes-connectors/file/paced_file.h"

#include <unistd.h>

#include <cerrno>
#include <utility>
#include <vector>

#include "nes-common/status.h"
#include "nes-connectors/live/paced_input.h"

namespace nes {
namespace {

class FileLines final : public RowSupply {
 public:
  FileLines(FileDescriptor file, char terminator)
      : file_(std::move(file)), terminator_(terminator) {}

  absl::StatusOr<Ending> AppendRow(std::string& bytes) override {
    // A line may straddle two buffers. One that is longer still goes out in pieces.
    for (int piece = 0; piece < 2; ++piece) {
      const size_t end = unread_.find(terminator_);
      const bool is_whole = end != absl::string_view::npos;
      const size_t size = is_whole ? end + 1 : unread_.size();
      bytes.append(unread_.data(), size);
      unread_.remove_prefix(size);
      if (unread_.empty()) NES_RETURN_IF_ERROR(Refill());
      if (unread_.empty()) return Ending::kEnd;
      if (is_whole) break;
    }
    return Ending::kMore;
  }

 private:
  absl::Status Refill() {
    const ssize_t size = TEMP_FAILURE_RETRY(read(file_.number(), buffer_.data(), buffer_.size()));
    if (size < 0) return SystemError(errno, "Cannot read");
    unread_ = absl::string_view(buffer_.data(), size);
    return absl::OkStatus();
  }

  FileDescriptor file_;
  char terminator_;
  std::vector<char> buffer_ = std::vector<char>(size_t{64} << 10);
  absl::string_view unread_ = "";  // Of the buffer.
};

}  // namespace

std::unique_ptr<LiveInput> PaceFile(FileDescriptor file, char terminator, double lines_per_second,
                                    IoPool& io) {
  return PaceRows(std::make_unique<FileLines>(std::move(file), terminator),
                  {.rows_by =
                       [=](double seconds) {
                         return lines_per_second * seconds;
                       }},
                  io);
}

}  // namespace nes
