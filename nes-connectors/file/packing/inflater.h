#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"

struct z_stream_s;  // NOLINT(readability-identifier-naming): zlib names it.

namespace nes {

// Unpacks gzip that comes in pieces: any number of members, perhaps padded with zeros. It holds
// zlib's 40 KiB only while it is inside a member.
class Inflater {
 public:
  // Takes bytes from the front of `packed`, and returns how many it wrote to `room`. If that is
  // full there may be more to come, even without further input; otherwise `packed` is used up.
  // Fails if the data is damaged, or its first output shows that it holds no text.
  absl::StatusOr<size_t> Inflate(absl::string_view& packed, absl::Span<char> room);

  // Whether it has met something other than a member, from which on it ignores its input.
  bool has_given_up() const { return has_given_up_; }

  // Whether the input may end here. What was inflated is sound even if not.
  absl::Status CheckEnd() const;

 private:
  struct EndStream {
    void operator()(z_stream_s* stream) const;
  };

  absl::Status SeekMember(absl::string_view& packed);
  absl::Status InflateMember(absl::string_view& packed, absl::Span<char>& room);

  std::unique_ptr<z_stream_s, EndStream> member_;  // Null between members.
  uint64_t whole_members_ = 0;
  bool has_output_ = false;
  bool has_given_up_ = false;
};

}  // namespace nes
