// What both sides of WorkerControl share.
#pragma once

#include <cstdint>
#include <string>

#include "absl/status/status.h"

#include "grpc/worker_control.pb.h"

namespace nes {

// Of plans, channels and the batch encoding together. A worker with another one is refused.
inline constexpr uint32_t kProtocolVersion = 9;

// One failure breaks the channels around it and has other fragments aborted. Those errors may come
// first, and give way to the cause.
inline bool MayBeMereEffect(const absl::Status& error) {
  return absl::IsUnavailable(error) || absl::IsCancelled(error);
}

inline void KeepCause(const absl::Status& error, absl::Status& cause) {
  if (cause.ok() || (MayBeMereEffect(cause) && !MayBeMereEffect(error))) cause = error;
}

inline proto::Error ToProto(const absl::Status& status) {
  proto::Error error;
  error.set_code(static_cast<int32_t>(status.code()));
  error.set_message(std::string(status.message()));
  return error;
}

inline absl::Status FromProto(const proto::Error& error) {
  return {static_cast<absl::StatusCode>(error.code()), error.message()};
}

}  // namespace nes
