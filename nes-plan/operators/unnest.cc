#include "nes-plan/operators/unnest.h"

namespace nes::plan {

Schema Unnest::Output(const Schema& input) const {
  Schema output = {{.name = element, .type = ElementOf(input[0].type), .nullable = true},
                   {.name = ordinal, .type = Type::kInt64, .nullable = false}};
  output.insert(output.end(), input.begin() + 1, input.end());
  return output;
}

bool Unnest::Suits(const Schema& input) { return !input.empty() && IsArray(input[0].type); }

}  // namespace nes::plan
