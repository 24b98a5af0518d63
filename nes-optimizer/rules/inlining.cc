#include "nes-optimizer/rules/inlining.h"

#include <utility>

namespace nes {
namespace {

constexpr size_t kMostRepeatedTerms = 64;

size_t CountTerms(const std::vector<Expression>& expressions) {
  size_t terms = 0;
  for (const Expression& expression : expressions) terms += expression.terms();
  return terms;
}

}  // namespace

std::optional<std::vector<Expression>> Inline(std::vector<Expression> expressions,
                                              const plan::Project& project) {
  const size_t terms_apart = CountTerms(expressions) + CountTerms(project.expressions);
  for (Expression& expression : expressions) {
    absl::StatusOr<Expression> substituted = expression.Substitute(project.expressions);
    if (!substituted.ok()) return std::nullopt;
    expression = *std::move(substituted);
  }
  if (CountTerms(expressions) > terms_apart + kMostRepeatedTerms) return std::nullopt;
  return expressions;
}

}  // namespace nes
