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
    Instant arrival = kUnknownInstant;

    size_t size() const { return sizeof(progress) + batches.size(); }
  };

  static std::string Pack(const Parcel& parcel) {
    return PackParcel(Header{parcel.progress, parcel.arrival}, parcel.batches);
  }

  static std::shared_ptr<Parcel> Unpack(absl::string_view packed) {
    Header header;
    std::string batches(UnpackParcel(packed, header));
    return std::make_shared<Parcel>(Parcel{std::move(batches), header.progress, header.arrival});
  }

 private:
  struct Header {
    Progress progress;
    Instant arrival;
  };
};

using SharedResults = Broadcast<ResultCodec>;

}  // namespace nes
