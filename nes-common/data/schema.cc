#include "nes-common/data/schema.h"

#include <algorithm>

#include "absl/strings/str_join.h"

namespace nes {

std::vector<Name> NamesOf(const Schema& schema) {
  std::vector<Name> names(schema.size());
  std::ranges::transform(schema, names.begin(), &Column::name);
  return names;
}

std::vector<Type> TypesOf(const Schema& schema) {
  std::vector<Type> types(schema.size());
  std::ranges::transform(schema, types.begin(), &Column::type);
  return types;
}

bool HaveSameLayout(const Schema& left, const Schema& right) {
  return std::ranges::equal(left, right, [](const Column& one, const Column& other) {
    return one.type == other.type && one.nullable == other.nullable;
  });
}

std::string ListNames(const Schema& schema) {
  return absl::StrJoin(Spellings(NamesOf(schema)), ", ");
}

}  // namespace nes
