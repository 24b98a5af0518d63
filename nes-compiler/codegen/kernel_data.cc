#include "nes-compiler/codegen/kernel_data.h"

#include <bit>
#include <utility>

#include "absl/strings/str_replace.h"

#include "nes-common/suggestion.h"

namespace nes {

size_t KernelData::AddParameter(const Constant& value) {
  parameters_.push_back(value.type == Type::kText
                            ? std::bit_cast<KernelWord>(texts_.Copy(value.text))
                            : KernelWord{value.bits, 0});
  return parameters_.size() - 1;
}

uint64_t KernelData::AddFailure(std::string message, Type culprit_type) {
  failures_.push_back({.message = std::move(message), .culprit_type = culprit_type});
  return failures_.size();
}

absl::Status KernelData::ToStatus(const KernelFault& fault) const {
  if (fault.failure == 0) return absl::OkStatus();
  const auto& [message, type] = failures_[fault.failure - 1];
  const std::string culprit = type == Type::kText
                                  ? Excerpt(std::bit_cast<Text>(fault.culprit).view())
                                  : Constant{.type = type, .bits = fault.culprit[0]}.ToString();
  return absl::InvalidArgumentError(absl::StrReplaceAll(message, {{"{}", culprit}}));
}

}  // namespace nes
