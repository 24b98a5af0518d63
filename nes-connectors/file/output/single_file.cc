#include "nes-connectors/file/output/single_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <filesystem>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"

#include "nes-common/file/locked_file.h"
#include "nes-common/status.h"
#include "nes-common/suggestion.h"

namespace nes {
namespace {

class SingleFile final : public Sink {
 public:
  // `created_path` is set if the file did not exist before.
  SingleFile(FileSinkSettings settings, LockedFile file, std::string created_path)
      : name_(absl::StrCat("'", settings.path, "'")),
        settings_(std::move(settings)),
        file_(std::move(file)),
        to_remove_(std::move(created_path)) {}

  ~SingleFile() override {
    if (!to_remove_.empty()) unlink(to_remove_.c_str());
  }

  absl::Status Start(absl::string_view header, const std::stop_token& stop) override {
    to_remove_.clear();
    if (settings_.appends && file_.size.value_or(0) > 0) return Continue(header, stop);
    NES_RETURN_IF_ERROR(file_.Empty(name_));
    return settings_.has_header ? Write(header, stop) : absl::OkStatus();
  }

  absl::Status Write(absl::string_view bytes, const std::stop_token& stop) override {
    return WriteAll(file_.descriptor.number(), bytes, name_, stop);
  }

 private:
  bool Holds(uint64_t offset, absl::string_view expected) const {
    std::string found(expected.size(), '\0');
    const ssize_t size =
        pread(file_.descriptor.number(), found.data(), found.size(), static_cast<off_t>(offset));
    return std::cmp_equal(size, found.size()) && found == expected;
  }

  bool BeginsWithRecord(absl::string_view record) const {
    const size_t end = record.size();
    return Holds(0, record) && (file_.size == end || Holds(end, "\n") || Holds(end, "\r") ||
                                Holds(end, settings_.terminator));
  }

  // Keeps new rows from landing under the wrong names, or on the end of the last line.
  absl::Status Continue(absl::string_view header, const std::stop_token& stop) {
    const std::string& terminator = settings_.terminator;
    const std::string names(absl::StripSuffix(absl::StripSuffix(header, terminator), "\n"));
    if (settings_.has_header && !names.empty() && !BeginsWithRecord(names)) {
      return InvalidInput(
          "%s does not begin with this query's header, %s. Choose another file, or set header = "
          "FALSE to append all the same.",
          name_, Excerpt(names));
    }
    const bool is_terminated = Holds(file_.size.value_or(1) - 1, {&terminator.back(), 1}) ||
                               (file_.size == header.size() && Holds(0, header));
    return is_terminated ? absl::OkStatus() : Write(terminator, stop);
  }

  std::string name_;
  FileSinkSettings settings_;
  LockedFile file_;
  std::string to_remove_;  // A query that never starts leaves no file behind.
};

}  // namespace

absl::StatusOr<std::unique_ptr<Sink>> OpenSingleFile(FileSinkSettings settings,
                                                     const FileRoot& files) {
  NES_ASSIGN_OR_RETURN(const std::string resolved, files.Resolve(settings.path));
  std::error_code ignored;  // Opening it reports any error.
  const std::filesystem::file_status found = std::filesystem::status(resolved, ignored);
  const bool looks_back = settings.appends && std::filesystem::is_regular_file(found);
  const int flags = (looks_back ? O_RDWR : O_WRONLY) | O_CREAT | O_APPEND;
  NES_ASSIGN_OR_RETURN(LockedFile file, LockedFile::Open(files, settings.path, flags));
  return std::make_unique<SingleFile>(std::move(settings), std::move(file),
                                      std::filesystem::exists(found) ? "" : resolved);
}

}  // namespace nes
