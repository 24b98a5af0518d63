#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <utility>

#include "absl/strings/str_cat.h"

#include "nes-connectors/file/locked_file.h"
#include "nes-runtime/output/sink.h"

namespace nes {
namespace {

class FileSink final : public Sink {
 public:
  // `created_path` is set if the file did not exist before.
  FileSink(const Options& options, LockedFile file, std::string created_path)
      : name_(absl::StrCat("'", options.GetText("file_path"), "'")),
        appends_(options.GetBoolean("append")),
        has_header_(options.GetBoolean("header")),
        file_(std::move(file)),
        to_remove_(std::move(created_path)) {}

  ~FileSink() override {
    if (!to_remove_.empty()) unlink(to_remove_.c_str());
  }

  absl::Status Start(absl::string_view header, const std::stop_token& stop) override {
    to_remove_.clear();
    const bool has_content = file_.size.value_or(0) > 0;
    if (has_content && appends_) return absl::OkStatus();
    if (has_content && ftruncate(file_.descriptor.number(), 0) != 0) {
      return SystemError(errno, "Cannot empty " + name_);
    }
    return has_header_ ? Write(header, stop) : absl::OkStatus();
  }

  absl::Status Write(absl::string_view bytes, const std::stop_token& stop) override {
    return WriteAll(file_.descriptor.number(), bytes, name_, stop);
  }

 private:
  std::string name_;
  bool appends_;
  bool has_header_;
  LockedFile file_;
  std::string to_remove_;  // A query that never starts leaves no file behind.
};

absl::StatusOr<std::unique_ptr<Sink>> Open(const Options& options,
                                           const ConnectorContext& context) {
  const std::string& path = options.GetText("file_path");
  NES_ASSIGN_OR_RETURN(const std::string resolved, context.files.Resolve(path));
  const bool exists = access(resolved.c_str(), F_OK) == 0;
  NES_ASSIGN_OR_RETURN(LockedFile file,
                       LockedFile::Open(context.files, path, O_WRONLY | O_CREAT | O_APPEND));
  return std::make_unique<FileSink>(options, std::move(file), exists ? "" : resolved);
}

const SinkRegistration kFileSink(
    {
        .name = "File",
        .summary = "Writes a file. Rows reach the operating system as they arise; they are not "
                   "synced to disk.",
        .options = {{.name = "file_path", .required = true, .summary = "The file to write."},
                    {.name = "append",
                     .kind = OptionKind::kBoolean,
                     .default_value = "false",
                     .summary = "Keep what the file holds, instead of replacing it."},
                    {.name = "header",
                     .kind = OptionKind::kBoolean,
                     .default_value = "true",
                     .summary = "Begin an empty file with the format's header."}},
    },
    Open);

}  // namespace
}  // namespace nes
