// Messages as the bytes that sources deliver and sinks take. These are stored; docs/storage.md
// gives the layout.
#pragma once

#include <string>

#include "absl/container/inlined_vector.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"

namespace nes {

struct Message {
  absl::string_view payload;
  absl::InlinedVector<absl::string_view, 4> attributes;  // Such as its topic.
};

// REQUIRES: all parts together have less than 4 GiB.
void AppendMessage(absl::string_view payload, absl::Span<const absl::string_view> attributes,
                   std::string& bytes);

// The size of the first message in `bytes`, or 0 if that is not all there.
size_t MeasureMessage(absl::string_view bytes);

// Takes the first message off `bytes`. If that is cut off, it takes them all.
Message TakeMessage(absl::string_view& bytes);

}  // namespace nes
