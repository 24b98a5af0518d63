#include "nes-connectors/live/ready_block.h"

#include <utility>

namespace nes {

Block BlockOf(std::string bytes, Ending ending) {
  Block block{.size = bytes.size(), .ending = ending};
  block.read = [bytes = std::move(bytes)](char* destination) {
    return bytes.copy(destination, bytes.size());
  };
  return block;
}

Block LastBlock(const absl::Status& status, Ending ending) {
  Block block{.ending = ending};
  if (status.ok()) return block;
  block.read = [status](char* /*destination*/) {
    return absl::StatusOr<size_t>(status);
  };
  return block;
}

}  // namespace nes
