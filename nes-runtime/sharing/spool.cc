#include "nes-runtime/sharing/spool.h"

#include <fcntl.h>

#include "nes-common/status.h"

namespace nes {
namespace {

constexpr uint64_t kLeastReleased = uint64_t{4} << 20;

}  // namespace

absl::Status Spool::Append(absl::string_view entry) {
  if (file_.descriptor.number() < 0) {
    NES_ASSIGN_OR_RETURN(file_.descriptor, OpenNamelessFile());
  }
  const uint64_t size = entry.size();
  for (const absl::string_view part :
       {{reinterpret_cast<const char*>(&size), sizeof(size)}, entry}) {
    NES_RETURN_IF_ERROR(WriteAll(file_.descriptor.number(), part, "a temporary file in $TMPDIR"));
    end_ += part.size();
  }
  return absl::OkStatus();
}

absl::StatusOr<std::string> Spool::Read(uint64_t& position) const {
  uint64_t size = 0;
  NES_RETURN_IF_ERROR(file_.Read(position, sizeof(size), reinterpret_cast<char*>(&size)));
  std::string entry(size, '\0');
  NES_RETURN_IF_ERROR(file_.Read(position + sizeof(size), size, entry.data()));
  position += sizeof(size) + size;
  return entry;
}

void Spool::Release(uint64_t position) {
  if (position < released_ + kLeastReleased) return;
  fallocate(file_.descriptor.number(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0,
            static_cast<off_t>(position));
  released_ = position;
}

}  // namespace nes
