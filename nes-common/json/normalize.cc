#include "nes-common/json/normalize.h"

#include <algorithm>
#include <string_view>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "simdjson.h"

#include "nes-common/conversion/utf8.h"

namespace nes {
namespace {

namespace ondemand = simdjson::ondemand;

constexpr int kDeepest = 128;

// Reads `text` as the inside of an array, because On Demand treats a document that is only a scalar
// unlike any other value. The result is valid until this thread's next call.
bool OpenAsArray(absl::string_view text, ondemand::document& document, ondemand::array& array) {
  thread_local ondemand::parser parser;
  thread_local std::string padded;
  padded.clear();
  absl::StrAppend(&padded, "[", text, "]");
  const size_t size = padded.size();
  padded.append(simdjson::SIMDJSON_PADDING, ' ');
  return parser.iterate(padded.data(), size, padded.size()).get(document) == simdjson::SUCCESS &&
         document.get_array().get(array) == simdjson::SUCCESS;
}

bool ConsumeDigits(absl::string_view& text) {
  const size_t count = std::ranges::find_if_not(text, absl::ascii_isdigit) - text.begin();
  text.remove_prefix(count);
  return count > 0;
}

// simdjson checks a number only by converting it, and so would refuse one beyond 64 bits.
bool IsJsonNumber(absl::string_view token) {
  absl::ConsumePrefix(&token, "-");
  if (!absl::ConsumePrefix(&token, "0") && !ConsumeDigits(token)) return false;
  if (absl::ConsumePrefix(&token, ".") && !ConsumeDigits(token)) return false;
  if (!absl::ConsumePrefix(&token, "e") && !absl::ConsumePrefix(&token, "E")) return token.empty();
  if (!absl::ConsumePrefix(&token, "+")) absl::ConsumePrefix(&token, "-");
  return ConsumeDigits(token) && token.empty();
}

// On Demand checks only what it is asked for, so this leads it through every value.
class Normalizer {
 public:
  explicit Normalizer(std::string& output) : output_(output) {}

  bool WriteDocument(absl::string_view text) {
    ondemand::document document;
    ondemand::array array;
    if (!OpenAsArray(text, document, array)) return false;
    size_t count = 0;
    for (auto element : array) {
      if (element.error() != simdjson::SUCCESS || !WriteValue(element.value_unsafe(), 0))
        return false;
      ++count;
    }
    return count == 1 && document.current_location().error() == simdjson::OUT_OF_BOUNDS;
  }

 private:
  bool WriteValue(ondemand::value& value, int depth) {
    const std::string_view token = value.raw_json_token();
    if (token.starts_with('{')) return depth < kDeepest && WriteObject(value, depth + 1);
    if (token.starts_with('[')) return depth < kDeepest && WriteArray(value, depth + 1);
    if (token.starts_with('"')) return WriteString(value.get_string());
    // A token runs up to the next one, so it may end in blanks.
    return WriteLiteral(absl::StripTrailingAsciiWhitespace({token.data(), token.size()}));
  }

  bool WriteObject(ondemand::value& value, int depth) {
    ondemand::object object;
    if (value.get_object().get(object) != simdjson::SUCCESS) return false;
    output_ += '{';
    for (auto member : object) {
      if (member.error() != simdjson::SUCCESS) return false;
      if (output_.back() != '{') output_ += ',';
      ondemand::field& field = member.value_unsafe();
      if (!WriteString(field.unescaped_key())) return false;
      output_ += ':';
      if (!WriteValue(field.value(), depth)) return false;
    }
    output_ += '}';
    return true;
  }

  bool WriteArray(ondemand::value& value, int depth) {
    ondemand::array array;
    if (value.get_array().get(array) != simdjson::SUCCESS) return false;
    output_ += '[';
    for (auto element : array) {
      if (element.error() != simdjson::SUCCESS) return false;
      if (output_.back() != '[') output_ += ',';
      if (!WriteValue(element.value_unsafe(), depth)) return false;
    }
    output_ += ']';
    return true;
  }

  bool WriteString(const simdjson::simdjson_result<std::string_view>& decoded) {
    if (decoded.error() != simdjson::SUCCESS) return false;
    const std::string_view characters = decoded.value_unsafe();
    AppendJsonString({characters.data(), characters.size()}, output_);
    return true;
  }

  bool WriteLiteral(absl::string_view token) {
    if (IsJsonNumber(token) || token == "true" || token == "false" || token == "null") {
      output_.append(token.data(), token.size());
      return true;
    }
    if (token != "NaN" && token != "Infinity" && token != "-Infinity") return false;
    AppendJsonString(token, output_);
    return true;
  }

  std::string& output_;
};

}  // namespace

bool AppendNormalizedJson(absl::string_view text, std::string& output) {
  const size_t size_before = output.size();
  if (Normalizer(output).WriteDocument(text)) return true;
  output.resize(size_before);
  return false;
}

void AppendUnquotedJson(absl::string_view json, std::string& output) {
  const bool is_string = json.size() >= 2 && json.front() == '"';
  if (!is_string || !absl::StrContains(json, '\\')) {
    absl::StrAppend(&output, is_string ? json.substr(1, json.size() - 2) : json);
    return;
  }
  ondemand::document document;
  ondemand::array array;
  std::string_view characters;
  if (OpenAsArray(json, document, array) &&
      array.at(0).get_string().get(characters) == simdjson::SUCCESS) {
    output += characters;
  }
}

}  // namespace nes
