#include "nes-connectors/file/input/followed_path.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <deque>
#include <filesystem>
#include <utility>

#include "absl/strings/str_cat.h"
#include "boost/asio/io_context.hpp"
#include "boost/asio/steady_timer.hpp"

#include "nes-common/status.h"
#include "nes-connectors/file/input/growing_file.h"

namespace nes {
namespace {

using std::chrono::milliseconds;

// Polling works on network file systems too, unlike inotify. It slows down while nothing happens.
constexpr milliseconds kShortestPause(10);
constexpr milliseconds kLongestPause(200);

// How long a file that has lost its name must be quiet before it counts as finished.
constexpr milliseconds kGrace(1000);

// Enough for a read to end with a record, however little room there is.
constexpr size_t kSmallestRead = size_t{64} << 10;

// The name of the file with that inode, in the folder of `neighbour`.
std::optional<std::string> FindInode(const std::filesystem::path& neighbour, int64_t inode) {
  std::error_code error;
  const std::filesystem::path folder = std::filesystem::absolute(neighbour, error).parent_path();
  for (std::filesystem::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    struct stat status{};
    if (stat(entry->path().c_str(), &status) == 0 && static_cast<int64_t>(status.st_ino) == inode &&
        S_ISREG(status.st_mode)) {
      return entry->path().filename();
    }
  }
  return std::nullopt;
}

class FollowedPath final : public LiveInput {
 public:
  FollowedPath(std::string path, std::optional<char> terminator, const ConnectorContext& context)
      : path_(std::move(path)),
        terminator_(terminator),
        root_(context.files),
        timer_(context.io.context()) {}

  // Opens the file that has the name now, if it is a new one. It is held from then on, so it is
  // read even if it is rotated away before its turn.
  absl::Status LookForNewFile() {
    NES_ASSIGN_OR_RETURN(const std::string resolved, root_.Resolve(path_));
    struct stat status{};
    is_present_ = stat(resolved.c_str(), &status) == 0;
    if (!is_present_) return errno == ENOENT ? absl::OkStatus() : CannotOpen(errno);
    NES_RETURN_IF_ERROR(CheckIsRegular(status));
    // Until the new file has bytes, the writer may not have turned to it.
    const bool is_premature = status.st_size == 0 && !files_.empty();
    return is_premature || Holds(status) ? absl::OkStatus() : OpenFile(path_);
  }

  void Await(std::function<void()> on_ready) override {
    timer_.expires_after(pause_);
    timer_.async_wait([on_ready = std::move(on_ready)](boost::system::error_code) { on_ready(); });
  }

  absl::StatusOr<Ending> Read(size_t room, std::string& bytes) override {
    if (std::exchange(has_lost_its_file_, false)) return Ending::kRestart;
    NES_RETURN_IF_ERROR(LookForNewFile());
    for (GrowingFile& file : files_) NES_RETURN_IF_ERROR(file.Measure());
    pause_ = std::clamp(2 * pause_, kShortestPause, kLongestPause);
    if (files_.empty()) return Ending::kMore;

    GrowingFile& oldest = files_.front();
    NES_ASSIGN_OR_RETURN(const Ending ending,
                         oldest.Read(std::max(room, kSmallestRead), terminator_, bytes));
    if (!bytes.empty()) pause_ = kShortestPause;
    if (oldest.has_unread()) pause_ = milliseconds::zero();
    if (!IsOldestFinished()) return ending;
    files_.pop_front();
    return Ending::kRestart;
  }

  Connection connection() const override {
    // Rows are waiting in the new file, so the source must not count as idle.
    if (files_.size() > 1) return {.is_up = false, .description = "finishing the rotated file"};
    if (!is_present_) return {.is_up = false, .description = "waiting for the file"};
    return {.is_up = true, .description = "following"};
  }

  Place place() const override { return files_.empty() ? Place() : files_.front().place(); }

  // The file may have been rotated meanwhile, so it is looked for under any name in its folder.
  absl::Status Resume(Place place) override {
    if (place.numbers.empty()) return absl::OkStatus();
    files_.clear();
    NES_ASSIGN_OR_RETURN(const std::string resolved, root_.Resolve(path_));
    if (const std::optional<std::string> found = FindInode(resolved, place.numbers.front()))
      NES_RETURN_IF_ERROR(OpenFile(std::filesystem::path(path_).replace_filename(*found)));
    has_lost_its_file_ = files_.empty();
    if (!has_lost_its_file_) files_.front().Resume(std::move(place));
    return LookForNewFile();
  }

 private:
  absl::Status OpenFile(const std::string& path) {
    absl::StatusOr<FileDescriptor> descriptor = root_.Open(path, O_RDONLY);
    // The name may have gone, or passed to yet another file, since the last look.
    if (absl::IsNotFound(descriptor.status())) return absl::OkStatus();
    NES_RETURN_IF_ERROR(descriptor.status());
    struct stat status{};
    if (fstat(descriptor->number(), &status) != 0) return CannotOpen(errno);
    NES_RETURN_IF_ERROR(CheckIsRegular(status));
    if (!Holds(status)) files_.emplace_back(*std::move(descriptor), status);
    return absl::OkStatus();
  }

  bool Holds(const struct stat& status) const {
    return std::ranges::any_of(files_,
                               [&](const GrowingFile& file) { return file.IsSameAs(status); });
  }

  bool IsOldestFinished() const {
    if (files_.size() < 2 || files_[0].has_unread()) return false;
    const auto quiet_since = std::max(files_[0].resized(), files_[1].opened());
    return GrowingFile::Clock::now() - quiet_since >= kGrace;
  }

  absl::Status CheckIsRegular(const struct stat& status) const {
    if (S_ISREG(status.st_mode)) return absl::OkStatus();
    if (S_ISDIR(status.st_mode)) return InvalidInput("'%s' is a folder. Name a file in it.", path_);
    return InvalidInput("'%s' is not a regular file, so it is live as it is. Leave out `follow`.",
                        path_);
  }

  absl::Status CannotOpen(int error_number) const {
    return SystemError(error_number, absl::StrCat("Cannot open '", path_, "'"));
  }

  std::string path_;
  std::optional<char> terminator_;
  const FileRoot& root_;
  boost::asio::steady_timer timer_;
  milliseconds pause_ = milliseconds::zero();
  std::deque<GrowingFile> files_;  // That have had the name, oldest first.
  bool is_present_ = false;
  bool has_lost_its_file_ = false;
};

}  // namespace

absl::StatusOr<std::unique_ptr<LiveInput>> FollowPath(std::string path,
                                                      std::optional<char> terminator,
                                                      const ConnectorContext& context) {
  auto input = std::make_unique<FollowedPath>(std::move(path), terminator, context);
  NES_RETURN_IF_ERROR(input->LookForNewFile());
  return input;
}

}  // namespace nes
