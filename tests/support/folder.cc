#include "tests/support/folder.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <sstream>

#include "absl/strings/str_split.h"

#include "nes-common/status.h"

namespace nes::test {

Folder::Folder() {
  std::string pattern = std::filesystem::temp_directory_path() / "nes-test-XXXXXX";
  NES_CHECK(mkdtemp(pattern.data()) != nullptr);
  path_ = pattern;
}

Folder::~Folder() { std::filesystem::remove_all(path_); }

void Folder::Write(const std::string& name, absl::string_view content) const {
  std::filesystem::create_directories((path_ / name).parent_path());
  std::ofstream(path_ / name, std::ios::binary) << content;
}

std::string Folder::Read(const std::string& name) const { return ReadFile(path_ / name); }

std::string Folder::ReadPipe(const std::string& name, FileDescriptor own_end) const {
  std::ifstream pipe(path_ / name, std::ios::binary);
  own_end = FileDescriptor();
  return {std::istreambuf_iterator<char>(pipe), {}};
}

FileDescriptor Folder::MakePipe(const std::string& name) const {
  NES_CHECK(mkfifo((path_ / name).c_str(), 0600) == 0);
  // Opened for reading too, so that this need not wait for the query.
  return FileDescriptor(open((path_ / name).c_str(), O_RDWR | O_CLOEXEC));
}

std::string ReadFile(const std::filesystem::path& path) {
  std::ostringstream content;
  content << std::ifstream(path, std::ios::binary).rdbuf();
  return content.str();
}

std::vector<std::string> Lines(absl::string_view text) {
  std::vector<std::string> lines = absl::StrSplit(text, '\n');
  if (!lines.empty() && lines.back().empty()) lines.pop_back();
  return lines;
}

std::vector<std::string> SortedLines(absl::string_view text) {
  std::vector<std::string> lines = Lines(text);
  std::ranges::sort(lines);
  return lines;
}

}  // namespace nes::test
