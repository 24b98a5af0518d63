#include "nes-runtime/statistics.h"

namespace nes {

void Statistics::Warn(const std::string& subject, const std::string& message) {
  constexpr size_t kMostWarnings = 10;
  const std::scoped_lock lock(mutex_);
  if (warnings_.size() < kMostWarnings || warnings_.contains(subject)) warnings_[subject] = message;
}

std::vector<std::string> Statistics::warnings() const {
  const std::scoped_lock lock(mutex_);
  std::vector<std::string> messages;
  messages.reserve(warnings_.size());
  for (const auto& [subject, message] : warnings_) messages.push_back(message);
  return messages;
}

}  // namespace nes
