// The files that the HTTP server gives to anyone.
#pragma once

#include <optional>
#include <string>

#include "absl/status/statusor.h"

#include "nes-common/file/file_root.h"
#include "nes-coordinator/http/message.h"

namespace nes {

// The dashboard's files and openapi.json, which are part of the program.
std::optional<HttpResponse> FindEmbeddedFile(const std::string& name);

// Only the kinds of file that a page is made of, and no hidden one.
absl::StatusOr<HttpResponse> ReadPage(const FileRoot& folder, const std::string& path);

}  // namespace nes
