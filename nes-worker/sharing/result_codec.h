#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include "absl/strings/string_view.h"

#include "nes-runtime/dataflow/progress.h"
#include "nes-runtime/sharing/broadcast.h"

namespace nes {

// For a Broadcast of a stage's output.
struct ResultCodec {
  struct Parcel {
    std::string batches;
    Progress progress;  // After them.

    size_t size() const { return sizeof(progress) + batches.size(); }
  };

  static std::string Pack(const Parcel& parcel) {
    return PackParcel(parcel.progress, parcel.batches);
  }

  static std::shared_ptr<Parcel> Unpack(absl::string_view packed) {
    auto parcel = std::make_shared<Parcel>();
    parcel->batches = std::string(UnpackParcel(packed, parcel->progress));
    return parcel;
  }
};

using SharedResults = Broadcast<ResultCodec>;

}  // namespace nes
