#include "nes-connectors/file/input/polled_path.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <utility>

#include "absl/strings/str_cat.h"

#include "nes-common/status.h"
#include "nes-connectors/live/polled_input.h"

namespace nes {
namespace {

absl::StatusOr<FileDescriptor> OpenRegularFile(const FileRoot& files, const std::string& path) {
  NES_ASSIGN_OR_RETURN(FileDescriptor file, files.Open(path, O_RDONLY));
  struct stat status{};
  if (fstat(file.number(), &status) == 0 && S_ISREG(status.st_mode)) return file;
  return InvalidInput("'%s' is no regular file, so it cannot be polled. Leave out `%s`.", path,
                      kPollInterval);
}

absl::StatusOr<std::string> ReadWhole(const FileRoot& files, const std::string& path) {
  NES_ASSIGN_OR_RETURN(const FileDescriptor file, OpenRegularFile(files, path));
  std::string bytes;
  std::array<char, size_t{16} << 10> buffer{};
  while (bytes.size() <= kLargestSample) {
    const ssize_t count = read(file.number(), buffer.data(), buffer.size());
    if (count == 0) return bytes;
    if (count > 0) bytes.append(buffer.data(), count);
    if (count < 0 && errno != EINTR)
      return SystemError(errno, absl::StrCat("Cannot read '", path, "'"));
  }
  return InvalidInput("'%s' has more than %d MiB, too much to poll. Follow it instead.", path,
                      kLargestSample >> 20);
}

}  // namespace

absl::StatusOr<std::unique_ptr<LiveInput>> PollPath(const std::string& path,
                                                    absl::Duration interval,
                                                    const ConnectorContext& context) {
  NES_RETURN_IF_ERROR(OpenRegularFile(context.files, path).status());
  const auto sampler = [&io = context.io, files = context.files, path](auto on_taken) {
    io.RunBlocking(
        [files, path, on_taken = std::move(on_taken)] { on_taken(ReadWhole(files, path)); });
  };
  return Poll(sampler, interval, context.io);
}

}  // namespace nes
