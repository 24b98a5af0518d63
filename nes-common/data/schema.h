#pragma once

#include <string>
#include <vector>

#include "nes-common/data/type.h"
#include "nes-common/name.h"

namespace nes {

struct Column {
  Name name;
  Type type = Type::kNull;
  bool nullable = false;

  bool operator==(const Column&) const = default;
};

// The columns of a stream, in order. Plans refer to them by position; names are for people.
using Schema = std::vector<Column>;

std::vector<Name> NamesOf(const Schema& schema);
std::vector<Type> TypesOf(const Schema& schema);

// Whether a batch of one schema is also a batch of the other: only names may differ.
bool HaveSameLayout(const Schema& left, const Schema& right);

// "id, speed"
std::string ListNames(const Schema& schema);

}  // namespace nes
