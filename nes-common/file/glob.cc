#include "nes-common/file/glob.h"

#include <fnmatch.h>

#include <algorithm>
#include <climits>
#include <clocale>
#include <filesystem>
#include <set>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"

#include "nes-common/file/natural_order.h"
#include "nes-common/status.h"
#include "nes-common/suggestion.h"

namespace nes {
namespace {

namespace filesystem = std::filesystem;

constexpr absl::string_view kAnyFolders = "**";

// Keeps a pattern such as /**/x from holding up its worker for minutes.
constexpr size_t kMostEntries = 1'000'000;

bool NameMatches(const std::string& pattern, const std::string& name) {
  // So that `?` is one character and not one byte. If the locale is missing, nothing changes.
  static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  const locale_t previous = uselocale(utf8);
  const bool matches = fnmatch(pattern.c_str(), name.c_str(), FNM_PERIOD | FNM_NOESCAPE) == 0;
  uselocale(previous);
  return matches;
}

bool IsPlainFolder(const filesystem::directory_entry& entry) {
  std::error_code ignored;
  return !entry.is_symlink(ignored) && entry.is_directory(ignored) &&
         !absl::StartsWith(entry.path().filename().string(), ".");
}

bool MeansAbsence(const std::error_code& error) {
  return error == std::errc::no_such_file_or_directory || error == std::errc::not_a_directory;
}

// Walks the folders that a pattern leads to. Every path goes through the root before the file
// system is asked about it.
class Search {
 public:
  Search(const FileRoot& root, std::string pattern) : root_(root), pattern_(std::move(pattern)) {
    const filesystem::path whole = pattern_;
    names_.assign(whole.begin(), whole.end());
    if (!names_.empty() && names_.back() == kAnyFolders) names_.emplace_back("*");
  }

  absl::StatusOr<std::vector<std::string>> Run() {
    NES_RETURN_IF_ERROR(Visit({}, 0));
    if (matches_.empty()) return NoMatch();
    std::ranges::sort(matches_, IsNaturallyBefore);
    return std::move(matches_);
  }

 private:
  // `path` has matched the names before `step`.
  absl::Status Visit(const filesystem::path& path, size_t step) {
    // With several `**`, there are many ways to one place.
    if (!visited_.emplace(path.string(), step).second) return absl::OkStatus();
    if (step == names_.size()) return Collect(path);
    if (!LooksLikePattern(names_[step])) return Visit(path / names_[step], step + 1);
    if (names_[step] == kAnyFolders) NES_RETURN_IF_ERROR(Visit(path, step + 1));
    return VisitEntries(path, step);
  }

  absl::Status VisitEntries(const filesystem::path& folder, size_t step) {
    NES_ASSIGN_OR_RETURN(const std::string resolved, ResolveFolder(folder));
    std::error_code error;
    for (filesystem::directory_iterator entry(resolved, error), end; !error && entry != end;
         entry.increment(error)) {
      if (++entries_ > kMostEntries) {
        return InvalidInput("'%s' leads through more than %d names. Begin it in a deeper folder.",
                            pattern_, kMostEntries);
      }
      if (root_.Withholds(entry->path())) continue;
      const std::string name = entry->path().filename();
      if (names_[step] == kAnyFolders) {
        if (IsPlainFolder(*entry)) NES_RETURN_IF_ERROR(Visit(folder / name, step));
      } else if (NameMatches(names_[step], name)) {
        NES_RETURN_IF_ERROR(Visit(folder / name, step + 1));
      }
    }
    return CheckAccess(error, resolved);
  }

  absl::Status Collect(const filesystem::path& path) {
    NES_ASSIGN_OR_RETURN(const std::string resolved, root_.Resolve(path));
    std::error_code error;
    if (!filesystem::is_regular_file(resolved, error)) return CheckAccess(error, resolved);
    matches_.push_back(path);
    if (matches_.size() <= kMostMatches) return absl::OkStatus();
    return InvalidInput(
        "'%s' matches more than %d files, each of which would stay open. Narrow the pattern, or "
        "join the files into fewer.",
        pattern_, kMostMatches);
  }

  // To pass over what cannot be seen would lose its rows without a word.
  absl::Status CheckAccess(const std::error_code& error, const std::string& path) const {
    if (!error || MeansAbsence(error)) return absl::OkStatus();
    return absl::FailedPreconditionError(
        absl::StrFormat("Cannot search %s for '%s': %s. Make it readable, or narrow the pattern.",
                        path, pattern_, error.message()));
  }

  absl::StatusOr<std::string> ResolveFolder(const filesystem::path& folder) const {
    return root_.Resolve(folder.empty() ? "." : folder.string());
  }

  absl::Status NoMatch() const {
    filesystem::path start;
    for (const std::string& name : names_) {
      if (LooksLikePattern(name)) break;
      start /= name;
    }
    NES_ASSIGN_OR_RETURN(const std::string resolved, ResolveFolder(start));
    std::error_code ignored;
    const std::string folder =
        filesystem::weakly_canonical(filesystem::absolute(resolved, ignored), ignored);
    const std::string reason = filesystem::is_directory(resolved, ignored)
                                   ? absl::StrCat(" in ", folder)
                                   : absl::StrCat(": there is no folder ", folder);
    return absl::NotFoundError(absl::StrFormat(
        "No file matches '%s'%s. Check the pattern; only `**/` looks into folders at any depth.",
        pattern_, reason));
  }

  const FileRoot& root_;
  std::string pattern_;
  std::vector<std::string> names_;  // The pattern, cut at its slashes.
  std::set<std::pair<std::string, size_t>> visited_;
  size_t entries_ = 0;
  std::vector<std::string> matches_;
};

}  // namespace

bool LooksLikePattern(absl::string_view path) {
  const bool has_brackets = path.find(']', path.find('[')) != absl::string_view::npos;
  return has_brackets || path.find_first_of("*?") != absl::string_view::npos;
}

absl::StatusOr<std::vector<std::string>> ExpandPattern(const FileRoot& root,
                                                       const std::string& pattern) {
  // The search takes a level of the stack for each name.
  if (pattern.size() >= PATH_MAX || absl::StrContains(pattern, '\0')) {
    return InvalidInput("%s is not a valid path.", Excerpt(pattern));
  }
  return Search(root, pattern).Run();
}

}  // namespace nes
