// Thompson's construction, with each state the closure of one instruction.
#include <map>
#include <ranges>

#include "nes-sql/patterns/automata.h"

namespace nes::sql {
namespace {

using Kind = PatternNode::Kind;

class RowPatternCompiler {
 public:
  explicit RowPatternCompiler(absl::Span<const Name> variables) : variables_(variables) {}

  absl::StatusOr<plan::Automaton> Compile(const PatternNode& pattern) {
    StateAt(Build(pattern, kEnd));
    plan::Automaton automaton;
    while (automaton.states.size() < entries_.size() && !is_too_large())
      automaton.states.push_back(Explore(entries_[automaton.states.size()]));
    if (is_too_large()) return RefuseLargePattern(pattern.location);
    if (!automaton.states[0].accepts) return automaton;
    return ErrorAt(
        pattern.location,
        "This pattern also matches no rows at all. Let some part of it need one, as with + for *.");
  }

 private:
  static constexpr size_t kEnd = 0;

  // With a variable it takes a row. Without, it goes on in any of several ways, the first
  // preferred.
  struct Instruction {
    std::optional<size_t> variable;
    std::vector<size_t> next;
  };

  bool is_too_large() const {
    return program_.size() > kMostPatternStates || edges_ > kMostPatternEdges;
  }

  size_t Add(Instruction instruction) {
    program_.push_back(std::move(instruction));
    return program_.size() - 1;
  }

  // Returns where `node` begins, if it is to go on at `next`.
  size_t Build(const PatternNode& node, size_t next) {
    if (is_too_large()) return next;
    if (node.kind == Kind::kVariable) return Add({NumberOf(node, variables_), {next}});
    if (node.kind == Kind::kRepetition) return BuildRepetition(node, next);
    if (node.kind == Kind::kSequence) {
      for (const PatternNode& part : std::views::reverse(node.parts)) next = Build(part, next);
      return next;
    }
    Instruction choice;
    for (const PatternNode& part : node.parts) choice.next.push_back(Build(part, next));
    return Add(std::move(choice));
  }

  size_t BuildRepetition(const PatternNode& node, size_t after) {
    const auto either = [&](size_t again) {
      return node.is_reluctant ? std::vector{after, again} : std::vector{again, after};
    };
    size_t next = after;
    if (!node.most) {
      next = Add({});
      const size_t again = Build(node.parts[0], next);
      program_[next].next = either(again);
    }
    for (uint64_t count = node.least; count < node.most.value_or(0) && !is_too_large(); ++count)
      next = Add({.next = either(Build(node.parts[0], next))});
    for (uint64_t count = 0; count < node.least && !is_too_large(); ++count)
      next = Build(node.parts[0], next);
    return next;
  }

  size_t StateAt(size_t entry) {
    const auto [found, is_new] = states_.try_emplace(entry, entries_.size());
    if (is_new) entries_.push_back(entry);
    return found->second;
  }

  // All that can be reached without a row. What comes after the end is never preferred to it.
  plan::Automaton::State Explore(size_t entry) {
    plan::Automaton::State state;
    std::vector<bool> is_seen(program_.size());
    for (std::vector<size_t> stack = {entry}; !stack.empty() && !state.accepts;) {
      const size_t place = stack.back();
      stack.pop_back();
      if (is_seen[place]) continue;
      is_seen[place] = true;
      const auto& [variable, next] = program_[place];
      state.accepts = place == kEnd;
      if (variable) {
        state.edges.push_back({.variable = *variable, .target = StateAt(next[0])});
      } else {
        stack.insert(stack.end(), next.rbegin(), next.rend());
      }
    }
    edges_ += state.edges.size();
    return state;
  }

  const absl::Span<const Name> variables_;
  std::vector<Instruction> program_ = {Instruction()};
  std::vector<size_t> entries_;      // By state.
  std::map<size_t, size_t> states_;  // By entry.
  size_t edges_ = 0;
};

}  // namespace

absl::StatusOr<plan::Automaton> CompileRowPattern(const PatternNode& pattern,
                                                  absl::Span<const Name> variables) {
  return RowPatternCompiler(variables).Compile(pattern);
}

}  // namespace nes::sql
