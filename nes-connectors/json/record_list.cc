#include "nes-connectors/json/record_list.h"

#include <algorithm>

#include "absl/strings/ascii.h"

namespace nes {
namespace {

// In runs that a byte can count, which the compiler turns into a vector loop.
size_t Count(absl::string_view bytes, char wanted) {
  constexpr size_t kRun = 192;
  size_t total = 0;
  for (size_t begin = 0; begin < bytes.size(); begin += kRun) {
    uint8_t count = 0;
    for (const char byte : bytes.substr(begin, kRun)) count += byte == wanted ? 1 : 0;
    total += count;
  }
  return total;
}

}  // namespace

RecordList ListRecords(Text bytes, char terminator, Arena& arena) {
  const size_t line_feeds = Count(bytes.view(), '\n');
  const size_t terminators = terminator == '\n' ? line_feeds : Count(bytes.view(), terminator);
  auto* const records = arena.Allocate<Extent>(terminators + 1);
  size_t count = 0;
  for (absl::string_view rest = bytes.view(); !rest.empty();) {
    const size_t end = std::min(rest.find(terminator), rest.size());
    const absl::string_view record = absl::StripAsciiWhitespace(rest.substr(0, end));
    if (!record.empty()) {
      records[count++] = {.begin = static_cast<uint32_t>(record.data() - bytes.data),
                          .size = static_cast<uint32_t>(record.size())};
    }
    rest.remove_prefix(std::min(end + 1, rest.size()));
  }
  return {.records = {records, count}, .line_feeds = line_feeds};
}

}  // namespace nes
