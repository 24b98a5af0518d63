#include "nes-common/program/shared_library.h"

#include <dlfcn.h>

#include <utility>

#include "absl/strings/str_format.h"

namespace nes {

SharedLibrary::SharedLibrary(const char* file, std::string package)
    : package_(std::move(package)), handle_(dlopen(file, RTLD_NOW | RTLD_LOCAL)) {
  if (handle_ == nullptr) NoteFailure();
}

void* SharedLibrary::Find(const char* function) {
  if (!status_.ok()) return nullptr;
  void* const address = dlsym(handle_, function);
  if (address == nullptr) NoteFailure();
  return address;
}

void SharedLibrary::NoteFailure() {
  // NOLINTNEXTLINE(concurrency-mt-unsafe): the C library keeps the message for each thread.
  const char* const reason = dlerror();
  status_ = absl::FailedPreconditionError(absl::StrFormat(
      "%s. Install the package %s on this worker, and restart it.", reason, package_));
}

}  // namespace nes
