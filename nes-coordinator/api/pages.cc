#include "nes-coordinator/api/pages.h"

#include <fcntl.h>

#include <array>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"

#include "nes-common/status.h"
#include "nes-common/suggestion.h"

// cmake/embed.cmake writes it. Null if there is no such file.
// NOLINTNEXTLINE(readability-identifier-naming): it is written in C.
extern "C" const char* nes_find_embedded_text(const char* name);

namespace nes {
namespace {

constexpr size_t kLargestPage = size_t{64} << 20;

constexpr auto kContentTypes = std::to_array<std::pair<const char*, const char*>>({
    {".html", "text/html; charset=utf-8"},
    {".js", "text/javascript; charset=utf-8"},
    {".css", "text/css; charset=utf-8"},
    {".json", "application/json"},
    {".svg", "image/svg+xml"},
    {".png", "image/png"},
    {".jpg", "image/jpeg"},
    {".woff2", "font/woff2"},
});

// Empty for any other kind of file.
std::string ContentTypeOf(absl::string_view name) {
  for (const auto& [ending, type] : kContentTypes) {
    if (absl::EndsWith(name, ending)) return type;
  }
  return "";
}

}  // namespace

std::optional<HttpResponse> FindEmbeddedFile(const std::string& name) {
  const char* const text = nes_find_embedded_text(name.c_str());
  if (text == nullptr) return std::nullopt;
  return HttpResponse{.content_type = ContentTypeOf(name), .body = text};
}

absl::StatusOr<HttpResponse> ReadPage(const FileRoot& folder, const std::string& path) {
  // The system's message would tell a stranger the folder's path.
  absl::Status missing =
      absl::NotFoundError(absl::StrCat("--pages has no page ", Excerpt(path), "."));
  HttpResponse page{.content_type = ContentTypeOf(path)};
  if (page.content_type.empty() || absl::StrContains("/" + path, "/.")) return missing;
  const absl::StatusOr<FileDescriptor> file = folder.Open(path, O_RDONLY);
  if (!file.ok()) return missing;
  NES_ASSIGN_OR_RETURN(page.body, ReadAll(file->number(), kLargestPage, Excerpt(path)));
  if (page.body.size() > kLargestPage)
    return InvalidInput("A page's file may take %d MiB.", kLargestPage >> 20);
  return page;
}

}  // namespace nes
