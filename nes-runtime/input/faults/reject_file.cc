#include "nes-runtime/input/faults/reject_file.h"

#include <fcntl.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <utility>

#include "absl/strings/str_cat.h"

#include "nes-common/status.h"

namespace nes {

RejectFile::RejectFile(std::string name, LockedFile file, uint64_t room)
    : name_(std::move(name)), file_(std::move(file)), room_(room) {}

absl::StatusOr<std::shared_ptr<RejectFile>> RejectFile::Open(const FileRoot& root,
                                                             const std::string& path,
                                                             uint64_t most_bytes) {
  static std::mutex mutex;
  static std::map<std::filesystem::path, std::weak_ptr<RejectFile>> in_use;
  NES_ASSIGN_OR_RETURN(const std::string resolved, root.Resolve(path));
  const std::scoped_lock lock(mutex);
  std::erase_if(in_use, [](const auto& entry) { return entry.second.expired(); });
  std::weak_ptr<RejectFile>& entry = in_use[std::filesystem::path(resolved).lexically_normal()];
  if (std::shared_ptr<RejectFile> shared = entry.lock()) return shared;
  NES_ASSIGN_OR_RETURN(LockedFile file,
                       LockedFile::Open(root, path, O_WRONLY | O_CREAT | O_APPEND));
  std::shared_ptr<RejectFile> opened(
      new RejectFile(absl::StrCat("'", path, "'"), std::move(file), most_bytes));
  entry = opened;
  return opened;
}

absl::Status RejectFile::Start() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(has_started_, true) ? absl::OkStatus() : file_.Empty(name_);
}

void RejectFile::Keep() {
  const std::scoped_lock lock(mutex_);
  if (!std::exchange(has_started_, true)) room_ -= std::min(room_, file_.size.value_or(0));
}

absl::Status RejectFile::Write(absl::string_view lines) {
  const std::scoped_lock lock(mutex_);
  if (is_full_) return absl::OkStatus();
  if (lines.size() > room_) {
    lines = lines.substr(0, lines.substr(0, room_).rfind('\n') + 1);
    is_full_ = true;
  }
  room_ -= lines.size();
  return WriteAll(file_.descriptor.number(), lines, name_);
}

}  // namespace nes
