#include "nebuli/shell/editing/history_file.h"

#include <histedit.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>

#include "absl/strings/str_cat.h"

#include "nes-common/file/file_descriptor.h"
#include "nes-common/status.h"

namespace nes {
namespace {

constexpr int kMostEntries = 1000;

std::filesystem::path FindPath() {
  const auto variable = [](const char* name) {
    return std::filesystem::path(std::string(absl::NullSafeStringView(std::getenv(name))));
  };
  std::filesystem::path state = variable("XDG_STATE_HOME");
  if (!state.is_absolute()) state = variable("HOME") / ".local/state";
  return state.is_absolute() ? state / "nebuli/history" : std::filesystem::path();
}

}  // namespace

HistoryFile::HistoryFile() : path_(FindPath()), entries_(Load()) {}

HistoryFile::Entries HistoryFile::Load() const {
  Entries entries(history_init(), history_end);
  NES_CHECK(entries != nullptr);
  HistEvent event;
  history(entries.get(), &event, H_SETSIZE, kMostEntries);
  history(entries.get(), &event, H_SETUNIQUE, 1);
  history(entries.get(), &event, H_LOAD, path_.c_str());
  return entries;
}

absl::Status HistoryFile::Add(const std::string& entry) {
  HistEvent event;
  history(entries_.get(), &event, H_ENTER, entry.c_str());
  if (path_.empty()) return absl::OkStatus();
  const Entries saved = Load();
  history(saved.get(), &event, H_ENTER, entry.c_str());

  const std::string action = absl::StrCat("Cannot keep the history in '", path_.string(), "'");
  std::error_code error;
  std::filesystem::create_directories(path_.parent_path(), error);
  if (error) return SystemError(error.value(), action);
  // mkstemp gives it mode 0600 from the start, and renaming never leaves half a file.
  std::string draft = path_.string() + ".XXXXXX";
  if (FileDescriptor(mkstemp(draft.data())).number() < 0) return SystemError(errno, action);
  if (history(saved.get(), &event, H_SAVE, draft.c_str()) >= 0 &&
      std::rename(draft.c_str(), path_.c_str()) == 0) {
    return absl::OkStatus();
  }
  absl::Status failure = SystemError(errno, action);
  unlink(draft.c_str());
  return failure;
}

}  // namespace nes
