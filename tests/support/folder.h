#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"

#include "nes-common/file/file_descriptor.h"

namespace nes::test {

// A new, empty folder that is removed with all it holds.
class Folder {
 public:
  Folder();
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder();

  const std::filesystem::path& path() const { return path_; }

  void Write(const std::string& name, absl::string_view content) const;
  std::string Read(const std::string& name) const;

  // Makes a named pipe, and returns its writing end. Closing that ends the pipe's input.
  FileDescriptor MakePipe(const std::string& name) const;

  // Closes `own_end`, which MakePipe gave, and reads until the other writers have left too.
  std::string ReadPipe(const std::string& name, FileDescriptor own_end) const;

 private:
  std::filesystem::path path_;
};

// Empty if there is no such file.
std::string ReadFile(const std::filesystem::path& path);

// Without their line feeds.
std::vector<std::string> Lines(absl::string_view text);
std::vector<std::string> SortedLines(absl::string_view text);

}  // namespace nes::test
