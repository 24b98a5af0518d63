#include "nes-runtime/input/sampling/schema_merger.h"

#include <algorithm>
#include <optional>

#include "absl/strings/ascii.h"

#include "nes-common/status.h"

namespace nes {
namespace {

constexpr size_t kMostColumns = 2000;

bool IsPlain(const std::string& name) {
  return !name.empty() && !absl::ascii_isdigit(name[0]) && std::ranges::all_of(name, [](char byte) {
    return absl::ascii_isalnum(byte) || byte == '_';
  });
}

}  // namespace

Type WidenType(Type one, Type other) {
  if (one == other || other == Type::kNull) return one;
  if (one == Type::kNull) return other;
  if (IsArray(one) && IsArray(other)) {
    const Type element = WidenType(ElementOf(one), ElementOf(other));
    return ArrayOf(element == Type::kText && ElementOf(one) != Type::kNull &&
                           ElementOf(other) != Type::kNull
                       ? Type::kJson
                       : element);
  }
  const auto [narrow, wide] = std::minmax(one, other);
  if (narrow == Type::kInt64 && IsNumber(wide)) return wide;
  return wide > Type::kText ? Type::kJson : Type::kText;
}

absl::Status SchemaMerger::Add(const Schema& schema) {
  for (const Column& column : schema) {
    const std::string& name = column.name.spelling;
    const auto similar = by_essence_.find(EssenceOf(name));
    const size_t otherwise = similar == by_essence_.end() ? schema_.size() : similar->second;
    const size_t index = by_spelling_.try_emplace(name, otherwise).first->second;
    if (index == schema_.size()) schema_.push_back({.name = column.name, .nullable = true});
    schema_[index].type = WidenType(schema_[index].type, column.type);
  }
  for (size_t index = 0; index < schema_.size(); ++index) {
    by_essence_.try_emplace(EssenceOf(schema_[index].name.spelling), index);
  }
  if (schema_.size() <= kMostColumns) return absl::OkStatus();
  return InvalidInput(
      "The data has more than %d columns. Declare those that you need with SCHEMA(...).",
      kMostColumns);
}

Schema SchemaMerger::Finish() const {
  absl::flat_hash_map<std::string, size_t> namesakes;
  for (const Column& column : schema_) ++namesakes[absl::AsciiStrToUpper(column.name.spelling)];
  Schema schema = schema_;
  for (Column& column : schema) {
    const std::string& name = column.name.spelling;
    column.name.quoted = !IsPlain(name) || namesakes[absl::AsciiStrToUpper(name)] > 1;
    if (column.type == Type::kNull) column.type = Type::kText;
    if (column.type == ArrayOf(Type::kNull)) column.type = ArrayOf(Type::kJson);
  }
  return schema;
}

}  // namespace nes
