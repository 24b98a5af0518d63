#pragma once

#include <string>
#include <vector>

#include "nes-common/data/schema.h"
#include "nes-common/options.h"

namespace nes {

// An operator that a query calls by name: FROM name(relation, argument, ..., option = value, ...).
// nes-runtime has the registry of their implementations, which also fills the one of these.
struct OperatorDeclaration {
  std::string name;
  std::string summary;
  Schema parameters;  // The arguments are converted to these types.
  Schema results;     // The columns that it adds.
  std::vector<OptionDeclaration> options;
};

namespace plan {

// Runs such an operator on its input's first columns, which are its arguments. It yields the
// results, their ordinal, and the other columns of the row that they were made of.
struct Apply {
  const OperatorDeclaration* function = nullptr;
  Options options;

  Schema Output(const Schema& input) const;
  bool Suits(const Schema& input) const;
};

}  // namespace plan

}  // namespace nes
