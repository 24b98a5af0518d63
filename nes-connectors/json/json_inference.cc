#include "nes-connectors/json/json_inference.h"

#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"

#include "nes-connectors/json/json_records.h"
#include "nes-connectors/text/type_guess.h"

namespace nes {
namespace {

// An object beyond these is more likely a map or a document than a group of readings.
constexpr size_t kMostNestedKeys = 100;
constexpr size_t kDeepestColumn = 6;

// What lies between the commas and colons of an object or array: keys and values in turn, or
// elements.
std::vector<Text> SplitContainer(Text container) {
  std::vector<Text> parts;
  const absl::string_view bytes = container.view();
  size_t depth = 0;
  size_t begin = 1;
  for (size_t index = 1; index < bytes.size(); ++index) {
    const char byte = bytes[index];
    if (byte == '"') {
      for (++index; index < bytes.size() && bytes[index] != '"';)
        index += bytes[index] == '\\' ? 2 : 1;
    } else if (depth == 0 && (byte == ',' || byte == ':' || index + 1 == bytes.size())) {
      const absl::string_view part = absl::StripAsciiWhitespace(bytes.substr(begin, index - begin));
      if (!part.empty()) parts.push_back({.data = part.data(), .size = part.size()});
      begin = index + 1;
    } else if (byte == '{' || byte == '[') {
      ++depth;
    } else if (byte == '}' || byte == ']') {
      --depth;
    }
  }
  return parts;
}

struct Context {
  const Options& options;
  TimestampReader timestamps;
  Arena arena;
};

// All values that one key, or the elements of its arrays, have had.
class Node {
 public:
  Node(std::string name, size_t depth) : name_(std::move(name)), depth_(depth) {}

  void Add(Text value, Context& context) {
    const char first = value.data[0];
    if (first == '{') {
      AddObject(value, context);
    } else if (first == '[') {
      AddArray(value, context);
    } else if (first == '"') {
      AddString(Unwrap(value, context.arena), context);
    } else if (first == 't' || first == 'f') {
      has_booleans_ = true;
    } else if (first != 'n') {
      has_numbers_ = true;
      numbers_.Add(value);
    }
  }

  void AppendColumns(const Context& context, Schema& schema) const {
    const bool is_group = !members_.empty() && !has_scalars() && elements_ == nullptr &&
                          members_.size() <= kMostNestedKeys;
    if (depth_ > 0 && !is_group) {
      const bool is_time =
          has_numbers_ && IsNumber(type()) && HoldsEpochTime(name_, context.options);
      schema.push_back(
          {.name = {name_, true}, .type = is_time ? Type::kTimestamp : type(), .nullable = true});
      return;
    }
    for (const std::unique_ptr<Node>& member : members_) member->AppendColumns(context, schema);
  }

 private:
  bool has_scalars() const { return has_booleans_ || has_numbers_ || has_strings_; }

  Type type() const {
    if (has_objects_ || (elements_ != nullptr && has_scalars())) return Type::kJson;
    if (elements_ != nullptr) return ArrayOf(elements_->type_as_element());
    if (has_booleans_) return has_numbers_ || has_strings_ ? Type::kText : Type::kBoolean;
    const Type strings = strings_.type();
    if (has_numbers_)
      return strings == Type::kNull || strings == Type::kFloat64 ? numbers_.type() : Type::kText;
    if (!has_strings_) return Type::kNull;
    return strings == Type::kTimestamp ? strings : Type::kText;
  }

  Type type_as_element() const {
    const bool is_mixed =
        (has_strings_ && (has_numbers_ || has_booleans_)) || (has_numbers_ && has_booleans_);
    if (is_mixed || elements_ != nullptr) return Type::kJson;
    return type() == Type::kTimestamp ? Type::kText : type();
  }

  void AddString(Text text, const Context& context) {
    has_strings_ = true;
    ValueKind kind = KindOf(text, /*is_quoted=*/true, context.timestamps);
    if (kind == ValueKind::kBoolean) kind = ValueKind::kText;
    strings_.Add(kind, text);
    if (kind == ValueKind::kNumber) numbers_.Add(text);
  }

  void AddArray(Text array, Context& context) {
    if (elements_ == nullptr) elements_ = std::make_unique<Node>(name_, kDeepestColumn + 1);
    if (depth_ > kDeepestColumn) return;
    for (const Text element : SplitContainer(array)) elements_->Add(element, context);
  }

  void AddObject(Text object, Context& context) {
    has_objects_ = true;
    if (depth_ >= kDeepestColumn) return;
    ++objects_;
    const std::vector<Text> parts = SplitContainer(object);
    for (size_t index = 0; index + 1 < parts.size(); index += 2) {
      const std::string key(Unwrap(parts[index], context.arena).view());
      if (!key.empty()) Member(key).Add(parts[index + 1], context);
    }
  }

  // Keys that differ only in case are one, unless an object has both.
  Node& Member(const std::string& key) {
    Node*& exact = by_key_[key];
    Node*& similar = by_lower_case_[absl::AsciiStrToLower(key)];
    if (exact == nullptr && similar != nullptr && similar->last_object_ != objects_)
      exact = similar;
    if (exact == nullptr) {
      const std::string name = depth_ == 0 ? key : absl::StrCat(name_, ".", key);
      exact = members_.emplace_back(std::make_unique<Node>(name, depth_ + 1)).get();
    }
    if (similar == nullptr) similar = exact;
    exact->last_object_ = objects_;
    return *exact;
  }

  const std::string name_;
  const size_t depth_;
  bool has_booleans_ = false;
  bool has_numbers_ = false;
  bool has_strings_ = false;
  bool has_objects_ = false;
  NumberGuess numbers_{'.'};
  KindGuess strings_;
  std::unique_ptr<Node> elements_;
  std::vector<std::unique_ptr<Node>> members_;
  absl::flat_hash_map<std::string, Node*> by_key_;
  absl::flat_hash_map<std::string, Node*> by_lower_case_;
  uint64_t objects_ = 0;
  uint64_t last_object_ = 0;  // Of its parent, that had this key.
};

}  // namespace

Schema InferJsonSchema(absl::Span<const Text> records, const Options& options) {
  Context context{.options = options, .timestamps = TimestampReader(options)};
  Node root("", 0);
  for (const Text record : records) root.Add(record, context);
  Schema schema;
  root.AppendColumns(context, schema);
  return schema;
}

}  // namespace nes
