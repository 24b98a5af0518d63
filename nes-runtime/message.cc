#include "nes-runtime/message.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>

namespace nes {
namespace {

using Number = uint32_t;

void AppendNumber(size_t value, std::string& bytes) {
  const auto number = static_cast<Number>(value);
  std::array<char, sizeof(Number)> encoded{};
  std::memcpy(encoded.data(), &number, sizeof(Number));
  bytes.append(encoded.data(), encoded.size());
}

absl::string_view TakeBytes(size_t size, absl::string_view& bytes) {
  const absl::string_view taken = bytes.substr(0, size);
  bytes.remove_prefix(taken.size());
  return taken;
}

size_t TakeNumber(absl::string_view& bytes) {
  const absl::string_view encoded = TakeBytes(sizeof(Number), bytes);
  Number number = 0;
  if (encoded.size() == sizeof(Number)) std::memcpy(&number, encoded.data(), encoded.size());
  return number;
}

}  // namespace

void AppendMessage(absl::string_view payload, absl::Span<const absl::string_view> attributes,
                   std::string& bytes) {
  size_t size = sizeof(Number) + payload.size();
  for (const absl::string_view attribute : attributes) size += sizeof(Number) + attribute.size();
  AppendNumber(size, bytes);
  AppendNumber(attributes.size(), bytes);
  for (const absl::string_view attribute : attributes) {
    AppendNumber(attribute.size(), bytes);
    bytes.append(attribute.data(), attribute.size());
  }
  bytes.append(payload.data(), payload.size());
}

size_t MeasureMessage(absl::string_view bytes) {
  if (bytes.size() < sizeof(Number)) return 0;
  const size_t size = TakeNumber(bytes);
  return size <= bytes.size() ? sizeof(Number) + size : 0;
}

Message TakeMessage(absl::string_view& bytes) {
  const size_t size = TakeNumber(bytes);
  Message message{.payload = TakeBytes(size, bytes)};
  for (size_t left = TakeNumber(message.payload); left > 0 && !message.payload.empty(); --left) {
    const size_t attribute_size = TakeNumber(message.payload);
    message.attributes.push_back(TakeBytes(attribute_size, message.payload));
  }
  return message;
}

}  // namespace nes
