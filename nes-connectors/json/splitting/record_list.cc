#include "nes-connectors/json/splitting/record_list.h"

#include <algorithm>
#include <optional>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"

#include "nes-common/simd/scan.h"
#include "nes-connectors/json/splitting/measure_object.h"

namespace nes {
namespace {

constexpr size_t kNowhere = absl::string_view::npos;

// Goes from record to record by their braces.
class BraceScanner {
 public:
  BraceScanner(absl::string_view bytes, char terminator) : bytes_(bytes), terminator_(terminator) {}

  // The next record that is certain to be whole. What is no object reaches to the next line or
  // object.
  std::optional<absl::string_view> Next() {
    while (position_ < bytes_.size() && IsFiller(bytes_[position_])) ++position_;
    const absl::string_view rest = bytes_.substr(position_);
    if (rest.empty()) return std::nullopt;
    const size_t size =
        rest[0] == '{' ? MeasureObject(rest).value_or(kNowhere) : rest.find_first_of("{\n");
    if (size == kNowhere) return std::nullopt;
    position_ += size;
    return rest.substr(0, size);
  }

  size_t position() const { return position_; }

 private:
  bool IsFiller(char byte) const {
    return absl::ascii_isspace(byte) || byte == ',' || byte == '[' || byte == ']' ||
           byte == terminator_;
  }

  absl::string_view bytes_;
  char terminator_;
  size_t position_ = 0;
};

// Adds `record`, which lies in `bytes`, at `next`.
void AddUnlessBlank(absl::string_view record, Text bytes, Extent*& next) {
  const bool is_bare = !record.empty() && record.front() == '{' && record.back() == '}';
  if (!is_bare) record = absl::StripAsciiWhitespace(record);
  if (record.empty()) return;
  *next++ = {.begin = static_cast<uint32_t>(record.data() - bytes.data),
             .size = static_cast<uint32_t>(record.size())};
}

absl::Span<Extent> ListLines(Text bytes, char terminator, Arena& arena) {
  auto* const ends = arena.Allocate<uint32_t>(bytes.size + kIndexSlack + 1);
  size_t lines = ListBytes(bytes.view(), terminator, ends);
  ends[lines++] = bytes.size;
  auto* const records = arena.Allocate<Extent>(lines);
  Extent* next = records;
  for (size_t line = 0, begin = 0; line < lines; begin = ends[line++] + 1) {
    AddUnlessBlank({bytes.data + begin, ends[line] - begin}, bytes, next);
  }
  return absl::MakeSpan(records, next);
}

absl::Span<Extent> ListByBraces(Text bytes, char terminator, Arena& arena) {
  const absl::string_view all = bytes.view();
  auto* const records =
      arena.Allocate<Extent>((2 * CountBytes(all, '{')) + CountBytes(all, '\n') + 1);
  Extent* next = records;
  BraceScanner scanner(all, terminator);
  while (const std::optional<absl::string_view> record = scanner.Next()) {
    AddUnlessBlank(*record, bytes, next);
  }
  AddUnlessBlank(all.substr(scanner.position()), bytes, next);
  return absl::MakeSpan(records, next);
}

}  // namespace

size_t JsonFraming::MeasureWholeRecords(absl::string_view bytes) const {
  if (is_by_line) return bytes.rfind(terminator) + 1;
  BraceScanner scanner(bytes, terminator);
  while (scanner.Next()) {
  }
  return scanner.position();
}

size_t JsonFraming::MeasureFirstRecord(absl::string_view bytes) const {
  if (is_by_line)
    return bytes.find(terminator) == kNowhere ? bytes.size() : bytes.find(terminator) + 1;
  BraceScanner scanner(bytes, terminator);
  return scanner.Next() ? scanner.position() : bytes.size();
}

void JsonFraming::AppendAsLines(absl::string_view payload, std::string& lines) const {
  const auto append = [&](absl::string_view record) {
    const auto begin = lines.insert(lines.end(), record.begin(), record.end());
    if (absl::StrContains(record, terminator)) std::replace(begin, lines.end(), terminator, ' ');
    lines += terminator;
  };
  payload = absl::StripAsciiWhitespace(payload);
  if (absl::StartsWith(payload, "{") && !absl::StrContains(payload, terminator))
    return append(payload);

  BraceScanner scanner(payload, terminator);
  while (const std::optional<absl::string_view> record = scanner.Next()) append(*record);
  if (scanner.position() < payload.size()) append(payload.substr(scanner.position()));
}

absl::Span<Extent> JsonFraming::ListRecords(Text bytes, Arena& arena) const {
  return is_by_line ? ListLines(bytes, terminator, arena) : ListByBraces(bytes, terminator, arena);
}

}  // namespace nes
