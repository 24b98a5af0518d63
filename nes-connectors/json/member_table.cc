#include "nes-connectors/json/member_table.h"

#include <algorithm>
#include <cstring>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/types/span.h"
#include "simdjson.h"

#include "nes-common/suggestion.h"
#include "nes-connectors/json/key_predictor.h"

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

// NaN and Infinity are not JSON, but Python writes them.
bool IsLiteral(absl::string_view token) {
  return absl::ascii_isdigit(token[0]) || token[0] == '-' || token == "true" || token == "false" ||
         token == "NaN" || token == "Infinity";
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
    if (*begin == '"') {
      NES_RETURN_IF_MALFORMED(value.get_raw_json_string().error());
    } else if (*begin == '{' || *begin == '[') {
      NES_RETURN_IF_MALFORMED(ReadNested(value, *begin, path, depth + 1));
      NES_RETURN_IF_MALFORMED(value.current_location().get(end));
    } else if (end <= begin) {
      return simdjson::TAPE_ERROR;
    } else if (const absl::string_view literal = Trimmed(begin, end); !IsLiteral(literal)) {
      if (literal != "null") return simdjson::TAPE_ERROR;
      end = begin;
    }
    if (path != KeyPaths::kUnwanted) {
      values_[path] = {
          .begin = static_cast<uint32_t>(begin - base_),
          .size = static_cast<uint32_t>(end == begin ? 0 : Trimmed(begin, end).size())};
    }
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
};

error_code Open(const char* bytes, size_t size, ondemand::document& document) {
  return ThreadParser().iterate(bytes, size, size + kTextPadding).get(document);
}

error_code CheckAtEnd(ondemand::document& document) {
  const bool is_at_end = document.current_location().error() == simdjson::OUT_OF_BOUNDS;
  return is_at_end ? simdjson::SUCCESS : simdjson::TRAILING_CONTENT;
}

// Makes one array of the records, with each at its own offset from the second byte.
Text JoinAsArray(Text bytes, absl::Span<const Extent> records, Arena& arena) {
  const size_t size = bytes.size + 2;
  char* const array = arena.Allocate<char>(size + kTextPadding);
  std::memset(array, ' ', size + kTextPadding);
  for (const Extent record : records) {
    array[record.begin] = ',';
    std::memcpy(array + 1 + record.begin, bytes.data + record.begin, record.size);
  }
  array[records.front().begin] = '[';
  array[size - 1] = ']';
  return {.data = array, .size = size};
}

// Setting up simdjson costs about as much as a short record does, so this does it once for all. If
// each element starts where its record does, then each record is exactly one object.
error_code ReadTogether(Text bytes, absl::Span<const Extent> records, const KeyPaths& paths,
                        Arena& arena, Extent* values, std::string& stray_key) {
  const Arena::Scope scope(arena);
  const Text joined = JoinAsArray(bytes, records, arena);
  const char* const base = joined.data + 1;
  ObjectReader reader(base, paths, arena);
  ondemand::document document;
  ondemand::array array;
  NES_RETURN_IF_MALFORMED(Open(joined.data, joined.size, document));
  NES_RETURN_IF_MALFORMED(document.get_array().get(array));
  for (auto element : array) {
    NES_RETURN_IF_MALFORMED(element.error());
    ondemand::value& value = element.value_unsafe();
    if (records.empty() || value.raw_json_token().data() != base + records.front().begin) {
      return simdjson::TAPE_ERROR;
    }
    ondemand::object object;
    NES_RETURN_IF_MALFORMED(value.get_object().get(object));
    NES_RETURN_IF_MALFORMED(reader.ReadRecord(object, values));
    records.remove_prefix(1);
    values += paths.size();
  }
  stray_key = reader.stray_key();
  return records.empty() ? CheckAtEnd(document) : simdjson::TAPE_ERROR;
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

}  // namespace

MemberTable FindMembers(Text bytes, absl::Span<Extent> records, const KeyPaths& paths, Arena& arena,
                        InputFormat::ReportBad report) {
  auto* const values = arena.Allocate<Extent>(records.size() * paths.size());
  MemberTable table{.records = records.data(), .values = values};
  if (records.empty() ||
      ReadTogether(bytes, records, paths, arena, values, table.stray_key) == simdjson::SUCCESS) {
    table.size = records.size();
    return table;
  }

  ObjectReader reader(bytes.data, paths, arena);
  for (const Extent extent : records) {
    const absl::string_view record = bytes.view().substr(extent.begin, extent.size);
    if (const error_code error = ReadAlone(record, reader, values + (table.size * paths.size()))) {
      report(extent.begin,
             [&] { return absl::StrCat(Excerpt(record), " ", Diagnose(record, error)); });
    } else {
      records[table.size++] = extent;
    }
  }
  table.stray_key = reader.stray_key();
  return table;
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
