#include "nes-rpc/address.h"

#include <arpa/inet.h>

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"

#include "nes-common/status.h"
#include "nes-common/suggestion.h"

namespace nes {
namespace {

bool IsHost(absl::string_view host) {
  const bool bracketed = absl::StartsWith(host, "[") && absl::EndsWith(host, "]");
  const absl::string_view allowed = bracketed ? "[]:.%" : "-_.";
  return !host.empty() && std::ranges::all_of(host, [&](char character) {
    return absl::ascii_isalnum(character) || absl::StrContains(allowed, character);
  });
}

}  // namespace

absl::StatusOr<Address> Address::Parse(absl::string_view text) {
  const size_t colon = text.rfind(':');
  uint32_t port = 0;
  if (colon == absl::string_view::npos || !IsHost(text.substr(0, colon)) ||
      !absl::SimpleAtoi(text.substr(colon + 1), &port) || port > UINT16_MAX) {
    return InvalidInput("%s is not an address. Write HOST:PORT, such as %s.", Excerpt(text),
                        kDefaultCoordinator);
  }
  return Address{.host = std::string(text.substr(0, colon)), .port = static_cast<uint16_t>(port)};
}

std::string Address::ToString() const { return absl::StrCat(host, ":", port); }

// A name such as 127.example.com may lead anywhere.
bool Address::IsLoopback() const {
  in_addr number{};
  const bool is_number = inet_pton(AF_INET, host.c_str(), &number) == 1;
  return host == "localhost" || host == "[::1]" || (is_number && absl::StartsWith(host, "127."));
}

bool Address::IsWildcard() const { return host == "0.0.0.0" || host == "[::]"; }

}  // namespace nes
