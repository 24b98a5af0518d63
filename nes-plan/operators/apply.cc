#include "nes-plan/operators/apply.h"

#include <algorithm>

namespace nes::plan {

Schema Apply::Output(const Schema& input) const {
  Schema output = function->results;
  output.push_back({.name = {"#result"}, .type = Type::kInt64});
  output.insert(output.end(), input.begin() + std::ssize(function->parameters), input.end());
  return output;
}

bool Apply::Suits(const Schema& input) const {
  const auto fits = [](const Column& parameter, const Column& argument) {
    return parameter.type == argument.type && (parameter.nullable || !argument.nullable);
  };
  const Schema& parameters = function->parameters;
  return parameters.size() <= input.size() &&
         std::equal(parameters.begin(), parameters.end(), input.begin(), fits);
}

}  // namespace nes::plan
