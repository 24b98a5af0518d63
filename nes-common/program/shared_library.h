// Client libraries are loaded when a query first needs one. With all that they depend on they would
// double the time that each command takes to start, and a device need not have those it never uses.
#pragma once

#include <string>

#include "absl/status/status.h"

namespace nes {

// A table of a library's functions derives from this, and lists each with NES_IMPORT.
class SharedLibrary {
 public:
  // `package` is the one to install if the file is missing. The library is never unloaded.
  SharedLibrary(const char* file, std::string package);

  // No function may be called unless this is OK.
  const absl::Status& status() const { return status_; }

 protected:
  void* Find(const char* function);

 private:
  void NoteFailure();

  const std::string package_;
  void* const handle_;
  absl::Status status_;
};

// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares a member.
#define NES_IMPORT(name) decltype(&::name) name = reinterpret_cast<decltype(&::name)>(Find(#name))

}  // namespace nes
