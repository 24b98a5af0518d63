#include "nes-compiler/codegen/kernel_data.h"

#include <utility>

#include "absl/strings/str_replace.h"

#include "nes-common/suggestion.h"

namespace nes {

size_t KernelData::AddParameter(const Constant& value) {
  parameters_.push_back(ToWord(value, texts_));
  return parameters_.size() - 1;
}

size_t KernelData::AddFunction(const NativeFunction& function) {
  parameters_.push_back({reinterpret_cast<uintptr_t>(&functions_.emplace_back(function)), 0});
  return parameters_.size() - 1;
}

uint64_t KernelData::AddFailure(std::string message, Type culprit_type) {
  failures_.push_back({.message = std::move(message), .culprit_type = culprit_type});
  return failures_.size();
}

absl::Status KernelData::ToStatus(const KernelContext& context) const {
  if (context.failure == 0) return absl::OkStatus();
  if (context.failure == KernelContext::kNativeFailure) return context.call.status;
  const auto& [message, type] = failures_[context.failure - 1];
  const std::string culprit = type == Type::kText
                                  ? Excerpt(FromWord<Text>(context.culprit).view())
                                  : Constant{.type = type, .bits = context.culprit[0]}.ToString();
  return absl::InvalidArgumentError(absl::StrReplaceAll(message, {{"{}", culprit}}));
}

}  // namespace nes
