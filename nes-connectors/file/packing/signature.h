// Tells by its first bytes whether input is packed. Names are not trusted, and pipes have none.
#pragma once

#include <cstddef>
#include <cstdint>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace nes {

enum class Compression : uint8_t { kAuto, kGzip, kNone };

// As many bytes as can matter: the size of a tar header.
inline constexpr size_t kLongestSignature = 512;

// Whether more bytes could yet make a signature of `beginning`. Never true of a whole line, so a
// tar archive is known only if its header comes in one piece.
bool MayBecomeSignature(absl::string_view beginning);

// Whether input that begins like this is to be inflated. With kAuto, fails for packers and binary
// formats that cannot be read.
absl::StatusOr<bool> IsGzip(absl::string_view beginning, Compression compression);

// Fails if what gzip held, which begins like this, is an archive or is packed in its turn.
absl::Status CheckInflated(absl::string_view beginning);

// Fails if the ending of `path` promises a packer or a binary format that cannot be written.
absl::Status CheckEndingIsWritable(absl::string_view path);

}  // namespace nes
