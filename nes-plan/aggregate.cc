#include "nes-plan/aggregate.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"

namespace nes {

absl::StatusOr<AggregateCall> AggregateCall::Make(absl::string_view function, Schema arguments,
                                                  Name result) {
  AggregateCall call{.arguments = std::move(arguments)};
  NES_ASSIGN_OR_RETURN(call.function, Registry<AggregateFunction>::Get(function, "aggregate"));
  NES_ASSIGN_OR_RETURN(const AggregateSignature signature,
                       Resolve(*call.function, TypesOf(call.arguments)));
  const bool nullable =
      call.function->skips_nulls && std::ranges::any_of(call.arguments, &Column::nullable);
  for (const Type type : signature.state) {
    const Name name{.spelling = absl::StrCat(result.spelling, "#", call.state.size())};
    call.state.push_back({.name = name, .type = type, .nullable = nullable});
  }
  call.result = {.name = std::move(result), .type = signature.result, .nullable = nullable};
  return call;
}

Schema Aggregate::KeysAndArguments() const {
  Schema schema = keys;
  for (const AggregateCall& call : calls) {
    schema.insert(schema.end(), call.arguments.begin(), call.arguments.end());
  }
  return schema;
}

Schema Aggregate::StateSchema() const {
  Schema schema = {{.name = {"start"}, .type = Type::kInt64}};
  schema.insert(schema.end(), keys.begin(), keys.end());
  for (const AggregateCall& call : calls) {
    schema.insert(schema.end(), call.state.begin(), call.state.end());
  }
  return schema;
}

Schema Aggregate::ResultSchema() const {
  Schema schema = {{.name = {"start"}, .type = window.time_type},
                   {.name = {"end"}, .type = window.time_type}};
  schema.insert(schema.end(), keys.begin(), keys.end());
  for (const AggregateCall& call : calls) schema.push_back(call.result);
  return schema;
}

}  // namespace nes
