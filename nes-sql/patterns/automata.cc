#include "nes-sql/patterns/automata.h"

namespace nes::sql {
namespace {

constexpr size_t kMostVariables = 100;
constexpr size_t kMostLeaves = 1000;

void FindLeaves(const PatternNode& node, std::vector<const PatternNode*>& leaves) {
  if (node.kind == PatternNode::Kind::kVariable) leaves.push_back(&node);
  for (const PatternNode& part : node.parts) FindLeaves(part, leaves);
}

}  // namespace

absl::StatusOr<std::vector<Name>> ListVariables(const PatternNode& pattern) {
  std::vector<const PatternNode*> leaves;
  FindLeaves(pattern, leaves);
  if (leaves.size() > kMostLeaves) return RefuseLargePattern(pattern.location);
  std::vector<Name> variables;
  for (const PatternNode* leaf : leaves) {
    if (NumberOf(*leaf, variables) == variables.size()) variables.push_back(leaf->variable.name);
  }
  if (variables.size() <= kMostVariables) return variables;
  return ErrorAt(pattern.location, "A pattern may have %d variables. Split this one up.",
                 kMostVariables);
}

size_t NumberOf(const PatternNode& node, absl::Span<const Name> variables) {
  return std::ranges::find(variables, node.variable.name.Folded(), &Name::Folded) -
         variables.begin();
}

std::vector<size_t> LeavesOf(const PatternNode& node, absl::Span<const Name> variables) {
  std::vector<const PatternNode*> leaves;
  FindLeaves(node, leaves);
  std::vector<size_t> numbers;
  numbers.reserve(leaves.size());
  for (const PatternNode* leaf : leaves) numbers.push_back(NumberOf(*leaf, variables));
  return numbers;
}

absl::Status RefuseLargePattern(Location location) {
  return ErrorAt(location,
                 "This pattern is too large. Give it fewer steps, or lower its repetitions.");
}

std::vector<const PatternNode*> StepsOf(const PatternNode& pattern) {
  if (pattern.kind != PatternNode::Kind::kSequence) return {&pattern};
  std::vector<const PatternNode*> steps;
  for (const PatternNode& part : pattern.parts)
    std::ranges::copy(StepsOf(part), std::back_inserter(steps));
  return steps;
}

}  // namespace nes::sql
