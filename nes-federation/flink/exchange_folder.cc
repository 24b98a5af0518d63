#include "nes-federation/flink/exchange_folder.h"

#include <fcntl.h>

#include <cerrno>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"

#include "nes-common/status.h"
#include "nes-federation/flink/flink_query.h"

namespace nes::flink {
namespace {

namespace filesystem = std::filesystem;

constexpr const char* kStaged = ".next";

absl::Status Check(const std::error_code& error, const char* action, const filesystem::path& path) {
  if (!error) return absl::OkStatus();
  return SystemError(error.value(), absl::StrCat("Cannot ", action, " '", path.string(), "'"));
}

std::string NameOfFile(uint64_t number) { return absl::StrCat(number, ".json"); }

}  // namespace

ExchangeFolder::~ExchangeFolder() {
  staged_.clear();
  std::error_code ignored;
  filesystem::remove_all(path_, ignored);
}

absl::Status ExchangeFolder::Create() {
  std::vector<filesystem::path> folders = {path_, path_ / kResultTable};
  for (size_t input = 0; input < staged_.size(); ++input)
    folders.push_back(path_ / InputTable(input));
  std::error_code error;
  filesystem::create_directories(path_.parent_path(), error);
  NES_RETURN_IF_ERROR(Check(error, "create", path_.parent_path()));
  const filesystem::perms rights = filesystem::status(path_.parent_path(), error).permissions();
  for (const filesystem::path& folder : folders) {
    filesystem::create_directory(folder, error);
    NES_RETURN_IF_ERROR(Check(error, "create", folder));
    // Flink's files must stay ours to remove, and some file systems have no rights to set.
    filesystem::permissions(folder, rights & ~filesystem::perms::sticky_bit, error);
  }
  return absl::OkStatus();
}

filesystem::path ExchangeFolder::PathOf(size_t input, const std::string& name) const {
  return path_ / InputTable(input) / name;
}

absl::Status ExchangeFolder::Stage(size_t input, absl::string_view lines) {
  const std::scoped_lock lock(mutex_);
  staged_bytes_ += lines.size();
  return Append(input, lines);
}

absl::Status ExchangeFolder::Append(size_t input, absl::string_view lines) {
  const std::string path = PathOf(input, kStaged);
  FileDescriptor& file = staged_[input];
  if (file.number() < 0)
    file = FileDescriptor(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  if (file.number() < 0) return SystemError(errno, "Cannot create '" + path + "'");
  return WriteAll(file.number(), lines, "'" + path + "'");
}

absl::Status ExchangeFolder::Publish(absl::Span<const std::string> markers) {
  const std::scoped_lock lock(mutex_);
  ++published_;
  for (size_t input = 0; input < staged_.size(); ++input) {
    NES_RETURN_IF_ERROR(Append(input, markers[input]));
    staged_[input] = FileDescriptor();  // Over a network, others see its bytes only then.
    std::error_code error;
    filesystem::remove(PathOf(input, NameOfFile(published_ - 1)), error);
    filesystem::rename(PathOf(input, kStaged), PathOf(input, NameOfFile(published_)), error);
    NES_RETURN_IF_ERROR(Check(error, "rename", PathOf(input, kStaged)));
  }
  staged_bytes_ = 0;
  return absl::OkStatus();
}

// They are called part-UUID-TASK-NUMBER.
absl::StatusOr<std::optional<filesystem::path>> ExchangeFolder::FindResults() const {
  const std::string ending = absl::StrCat("-", next_result_.load());
  std::error_code error;
  for (filesystem::directory_iterator entry(path_ / kResultTable, error), end;
       !error && entry != end; entry.increment(error)) {
    const std::string name = entry->path().filename();
    if (absl::StartsWith(name, "part-") && absl::EndsWith(name, ending)) return entry->path();
  }
  NES_RETURN_IF_ERROR(Check(error, "list", path_ / kResultTable));
  return std::nullopt;
}

absl::Status ExchangeFolder::RemoveResults(const filesystem::path& file) {
  ++next_result_;
  std::error_code error;
  filesystem::remove(file, error);
  return Check(error, "remove", file);
}

}  // namespace nes::flink
