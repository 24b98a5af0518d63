#include "nes-connectors/text/lines.h"

#include "nes-connectors/text/delimiters.h"

namespace nes {

char DetectTerminator(const Sample& sample, const Options& options) {
  if (options.Has("tuple_delimiter")) return TerminatorOf(options).back();
  constexpr size_t kLookedAt = size_t{64} << 10;
  const absl::string_view bytes = sample.bytes.view().substr(0, kLookedAt);
  const bool is_whole = sample.is_whole && sample.bytes.size <= kLookedAt;
  // Line ends between quotes are data. A stray quote hides the rest, which does little harm.
  bool is_quoted = false;
  size_t line_feeds = 0;
  size_t lone_returns = 0;
  for (size_t index = 0; index < bytes.size(); ++index) {
    is_quoted = is_quoted != (bytes[index] == '"');
    if (is_quoted) continue;
    line_feeds += bytes[index] == '\n' ? 1 : 0;
    if (bytes[index] != '\r') continue;
    const bool is_alone =
        index + 1 == bytes.size() ? is_whole : bytes[index + 1] != '\n' && bytes[index + 1] != '\r';
    lone_returns += is_alone ? 1 : 0;
  }
  return lone_returns > 2 * line_feeds ? '\r' : '\n';
}

}  // namespace nes
