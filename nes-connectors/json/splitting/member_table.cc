#include "nes-connectors/json/splitting/member_table.h"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/types/span.h"
#include "simdjson.h"

#include "nes-common/suggestion.h"
#include "nes-connectors/json/splitting/key_predictor.h"
#include "nes-connectors/json/splitting/shape_tree.h"

#define NES_RETURN_IF_MALFORMED(expression)                               \
  do {                                                                    \
    if (const simdjson::error_code nes_error = (expression)) [[unlikely]] \
      return nes_error;                                                   \
  } while (false)

namespace nes {
namespace {

namespace ondemand = simdjson::ondemand;
using simdjson::error_code;
using Path = KeyPaths::Path;

static_assert(simdjson::SIMDJSON_PADDING <= kTextPadding);

constexpr int kDeepest = 128;

// Learning a shape costs as much as parsing a few records does.
constexpr size_t kRecordsPerLesson = 16;
constexpr size_t kMostLessons = 64;

// Its buffers grow to the largest block, and are then reused.
ondemand::parser& ThreadParser() {
  thread_local ondemand::parser parser;
  return parser;
}

// A token runs up to the next one, so it may end in blanks.
absl::string_view Trimmed(const char* begin, const char* end) {
  while (static_cast<unsigned char>(end[-1]) <= ' ' && end - begin > 1) --end;
  return {begin, static_cast<size_t>(end - begin)};
}

// Walks each object once. On Demand would skip unwanted values without checking them, and could
// then take one member for another, so it is led through all of them.
class ObjectReader {
 public:
  // Values are located relative to `base`.
  ObjectReader(const char* base, const KeyPaths& paths, Arena& arena)
      : base_(base), path_count_(paths.size()), keys_(paths, arena) {}

  error_code ReadRecord(ondemand::object object, Extent* values) {
    values_ = values;
    std::fill_n(values, path_count_, Extent());
    keys_.BeginRecord();
    return ReadObject(object, KeyPaths::kRoot, 0);
  }

  const std::string& stray_key() const { return keys_.stray_key(); }

  // From now on, appends what it finds to `findings`.
  void ReportTo(std::vector<ShapeTree::Finding>& findings) { findings_ = &findings; }

 private:
  error_code ReadObject(ondemand::object& object, Path path, int depth) {
    for (auto member : object) {
      NES_RETURN_IF_MALFORMED(member.error());
      ondemand::field& field = member.value_unsafe();
      KeyPaths::Match match;
      if (path != KeyPaths::kUnwanted) match = keys_.Find(path, field.key().raw());
      // A key that differs in case yields to one that was there before it.
      const bool is_wanted =
          match.path != KeyPaths::kUnwanted && (match.is_exact || values_[match.path].begin == 0);
      NES_RETURN_IF_MALFORMED(
          ReadValue(field.value(), is_wanted ? match.path : KeyPaths::kUnwanted, depth));
    }
    return simdjson::SUCCESS;
  }

  [[gnu::always_inline]] error_code ReadValue(ondemand::value& value, Path path, int depth) {
    const auto token = value.raw_json_token();
    const char* const begin = token.data();
    const char* end = begin + token.size();
    const bool is_scalar = *begin != '{' && *begin != '[';
    bool is_null = false;
    if (*begin == '"') {
      NES_RETURN_IF_MALFORMED(value.get_raw_json_string().error());
    } else if (!is_scalar) {
      NES_RETURN_IF_MALFORMED(ReadNested(value, *begin, path, depth + 1));
      NES_RETURN_IF_MALFORMED(value.current_location().get(end));
    } else if (end <= begin) {
      return simdjson::TAPE_ERROR;
    } else if (const absl::string_view literal = Trimmed(begin, end); !IsLiteral(literal)) {
      if (literal != "null") return simdjson::TAPE_ERROR;
      is_null = true;
    }
    const bool is_wanted = path != KeyPaths::kUnwanted;
    const bool is_reported = findings_ != nullptr && (is_scalar || is_wanted);
    if (!is_wanted && !is_reported) return simdjson::SUCCESS;
    const Extent extent{.begin = static_cast<uint32_t>(begin - base_),
                        .size = static_cast<uint32_t>(Trimmed(begin, end).size())};
    if (is_wanted) values_[path] = {.begin = extent.begin, .size = is_null ? 0 : extent.size};
    if (is_reported) findings_->push_back({extent, path, is_scalar});
    return simdjson::SUCCESS;
  }

  [[gnu::noinline]] error_code ReadNested(ondemand::value& value, char bracket, Path path,
                                          int depth) {
    if (depth > kDeepest) return simdjson::DEPTH_ERROR;
    if (bracket == '{') {
      ondemand::object object;
      NES_RETURN_IF_MALFORMED(value.get_object().get(object));
      return ReadObject(object, path, depth);
    }
    ondemand::array array;
    NES_RETURN_IF_MALFORMED(value.get_array().get(array));
    for (auto element : array) {
      NES_RETURN_IF_MALFORMED(element.error());
      NES_RETURN_IF_MALFORMED(ReadValue(element.value_unsafe(), KeyPaths::kUnwanted, depth));
    }
    return simdjson::SUCCESS;
  }

  const char* base_;
  size_t path_count_;
  KeyPredictor keys_;
  Extent* values_ = nullptr;
  std::vector<ShapeTree::Finding>* findings_ = nullptr;
};

error_code Open(const char* bytes, size_t size, ondemand::document& document) {
  return ThreadParser().iterate(bytes, size, size + kTextPadding).get(document);
}

error_code CheckAtEnd(ondemand::document& document) {
  const bool is_at_end = document.current_location().error() == simdjson::OUT_OF_BOUNDS;
  return is_at_end ? simdjson::SUCCESS : simdjson::TRAILING_CONTENT;
}

error_code ReadAlone(absl::string_view record, ObjectReader& reader, Extent* values) {
  ondemand::document document;
  ondemand::object object;
  NES_RETURN_IF_MALFORMED(Open(record.data(), record.size(), document));
  NES_RETURN_IF_MALFORMED(document.get_object().get(object));
  NES_RETURN_IF_MALFORMED(reader.ReadRecord(object, values));
  return CheckAtEnd(document);
}

std::string Diagnose(absl::string_view record, error_code error) {
  if (record.front() != '{') {
    return "is not a JSON object. Each record must be one, as in {\"id\": 1}.";
  }
  if (error == simdjson::UTF8_ERROR) return "is not valid UTF-8. Set the source's encoding.";
  if (error == simdjson::DEPTH_ERROR) {
    return absl::StrCat("nests deeper than ", kDeepest, " levels.");
  }
  if (error == simdjson::UNESCAPED_CHARS) return "has a control character in a string. Escape it.";
  if (error == simdjson::UNCLOSED_STRING) return "has a string that is never closed.";
  if (absl::StrContains(record, "}\r{")) {
    return "has lines that end with a carriage return alone. Set tuple_delimiter = '\\r'.";
  }
  if (error == simdjson::TRAILING_CONTENT) {
    return "goes on after its object. If objects share lines, set one_per_line = FALSE.";
  }
  if (record.back() != '}')
    return "does not end with `}`. If objects span lines, set one_per_line = FALSE.";
  return "is not valid JSON. Check its quotes, colons and commas.";
}

// Tries the quickest way first, and leaves the records that this cannot read to the next.
class BlockParser {
 public:
  BlockParser(Text bytes, absl::Span<Extent> records, const KeyPaths& paths, Arena& arena)
      : bytes_(bytes),
        records_(records),
        paths_(paths),
        arena_(arena),
        values_(arena.Allocate<Extent>(records.size() * paths.size())) {}

  MemberTable Parse(InputFormat::ReportBad report) {
    const std::vector<uint32_t> pending = ReadByShape();
    if (!pending.empty() && ReadTogether(pending) != simdjson::SUCCESS) ReadEach(pending, report);
    return {.records = records_.data(),
            .values = values_,
            .size = records_.size(),
            .stray_key = stray_key_};
  }

 private:
  absl::string_view TextOf(size_t record) const {
    return bytes_.view().substr(records_[record].begin, records_[record].size);
  }

  Extent* ValuesOf(size_t record) const { return values_ + (record * paths_.size()); }

  void NoteStrayKey(const ObjectReader& reader) {
    if (stray_key_.empty()) stray_key_ = reader.stray_key();
  }

  // Returns the records that are left.
  std::vector<uint32_t> ReadByShape() {
    size_t lessons = std::min(records_.size() / kRecordsPerLesson, kMostLessons);
    if (lessons == 0 || !simdjson::validate_utf8(bytes_.data, bytes_.size)) {
      std::vector<uint32_t> all(records_.size());
      std::iota(all.begin(), all.end(), 0);
      return all;
    }
    std::fill_n(values_, records_.size() * paths_.size(), Extent());
    std::vector<uint32_t> pending;
    std::vector<uint32_t> unknown;
    std::vector<ShapeTree::Finding> findings;
    ObjectReader reader(bytes_.data, paths_, arena_);
    reader.ReportTo(findings);
    ShapeTree shapes(bytes_, paths_.size());
    for (size_t first = 0; first < records_.size(); first += ShapeTree::kMostAtOnce) {
      unknown.resize(std::min(ShapeTree::kMostAtOnce, records_.size() - first));
      std::iota(unknown.begin(), unknown.end(), first);
      for (shapes.Read(records_.data(), unknown, values_); !unknown.empty() && lessons > 0;) {
        const uint32_t record = unknown.front();
        unknown.erase(unknown.begin());
        findings.clear();
        if (ReadAlone(TextOf(record), reader, ValuesOf(record)) != simdjson::SUCCESS) {
          pending.push_back(record);
          continue;
        }
        --lessons;
        shapes.Learn(records_[record], findings);
        shapes.Read(records_.data(), unknown, values_);
      }
      pending.insert(pending.end(), unknown.begin(), unknown.end());
    }
    NoteStrayKey(reader);
    return pending;
  }

  // Makes one array of the records, with each at its own offset from the second byte.
  Text JoinAsArray(absl::Span<const uint32_t> chosen) const {
    const size_t size = bytes_.size + 2;
    char* const array = arena_.Allocate<char>(size + kTextPadding);
    std::memset(array, ' ', size + kTextPadding);
    for (const uint32_t record : chosen) {
      const Extent extent = records_[record];
      array[extent.begin] = record == chosen.front() ? '[' : ',';
      std::memcpy(array + 1 + extent.begin, bytes_.data + extent.begin, extent.size);
    }
    array[size - 1] = ']';
    return {.data = array, .size = size};
  }

  // Setting up simdjson costs about as much as a short record does, so this does it once for all.
  // If each element starts where its record does, then each record is exactly one object.
  error_code ReadTogether(absl::Span<const uint32_t> chosen) {
    const Arena::Scope scope(arena_);
    const Text joined = JoinAsArray(chosen);
    const char* const base = joined.data + 1;
    ObjectReader reader(base, paths_, arena_);
    ondemand::document document;
    ondemand::array array;
    NES_RETURN_IF_MALFORMED(Open(joined.data, joined.size, document));
    NES_RETURN_IF_MALFORMED(document.get_array().get(array));
    for (auto element : array) {
      NES_RETURN_IF_MALFORMED(element.error());
      ondemand::value& value = element.value_unsafe();
      if (chosen.empty() ||
          value.raw_json_token().data() != base + records_[chosen.front()].begin) {
        return simdjson::TAPE_ERROR;
      }
      ondemand::object object;
      NES_RETURN_IF_MALFORMED(value.get_object().get(object));
      NES_RETURN_IF_MALFORMED(reader.ReadRecord(object, ValuesOf(chosen.front())));
      chosen.remove_prefix(1);
    }
    NoteStrayKey(reader);
    return chosen.empty() ? CheckAtEnd(document) : simdjson::TAPE_ERROR;
  }

  // Also moves the good records of the whole block together.
  void ReadEach(absl::Span<const uint32_t> chosen, InputFormat::ReportBad report) {
    ObjectReader reader(bytes_.data, paths_, arena_);
    size_t kept = 0;
    for (size_t record = 0; record < records_.size(); ++record) {
      const absl::string_view text = TextOf(record);
      if (chosen.empty() || chosen.front() != record) {
        std::memmove(ValuesOf(kept), ValuesOf(record), paths_.size() * sizeof(Extent));
        records_[kept++] = records_[record];
        continue;
      }
      chosen.remove_prefix(1);
      if (const error_code error = ReadAlone(text, reader, ValuesOf(kept))) {
        report(records_[record].begin,
               [&] { return absl::StrCat(Excerpt(text), " ", Diagnose(text, error)); });
      } else {
        records_[kept++] = records_[record];
      }
    }
    records_ = records_.first(kept);
    NoteStrayKey(reader);
  }

  const Text bytes_;
  absl::Span<Extent> records_;
  const KeyPaths& paths_;
  Arena& arena_;
  Extent* const values_;
  std::string stray_key_;
};

}  // namespace

MemberTable FindMembers(Text bytes, absl::Span<Extent> records, const KeyPaths& paths, Arena& arena,
                        InputFormat::ReportBad report) {
  return BlockParser(bytes, records, paths, arena).Parse(report);
}

std::optional<Text> DecodeJsonString(Text inside, Arena& arena) {
  if (!absl::StrContains(inside.view(), '\\')) return inside;
  ondemand::parser& parser = ThreadParser();
  if (parser.capacity() == 0 && parser.allocate(inside.size) != simdjson::SUCCESS) {
    return std::nullopt;
  }
  auto* room = arena.Allocate<uint8_t>(inside.size);
  std::string_view decoded;
  const ondemand::raw_json_string raw(reinterpret_cast<const uint8_t*>(inside.data));
  if (parser.unescape(raw, room).get(decoded) != simdjson::SUCCESS) return std::nullopt;
  return Text{.data = decoded.data(), .size = decoded.size()};
}

}  // namespace nes
