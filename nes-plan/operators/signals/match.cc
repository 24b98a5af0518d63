#include "nes-plan/operators/signals/match.h"

#include <algorithm>

#include "nes-functions/type_rules.h"
#include "nes-plan/analysis/column_references.h"

namespace nes::plan {
namespace {

using Kind = Match::Register::Kind;

bool Navigates(Kind kind) { return kind == Kind::kFirst || kind == Kind::kLast; }

bool CanRead(const Match::Register& one, const Schema& input) {
  if (!one.column) return Navigates(one.kind) || one.kind == Kind::kCount;
  if (*one.column >= input.size()) return false;
  const Type type = input[*one.column].type;
  return one.kind != Kind::kSum || (IsNumber(type) && WidestOfKind(type) == type);
}

}  // namespace

Column Match::Register::ToColumn(const Schema& input) const {
  if (kind == Kind::kCount) return {.name = name, .type = Type::kUInt64};
  const Column read = column ? input[*column] : Column{.type = Type::kUInt64};
  const bool always_has_row = Navigates(kind) && !variable && !nearer;
  return {.name = name, .type = read.type, .nullable = read.nullable || !always_has_row};
}

bool Match::IsTime(size_t index) const {
  const Register& one = registers[index];
  return one.column == order.time_column && one.kind != Kind::kCount && one.kind != Kind::kSum;
}

Schema Match::Output(const Schema& input) const {
  Schema output;
  output.reserve(registers.size());
  for (const Register& one : registers) output.push_back(one.ToColumn(input));
  return output;
}

bool Match::HasValidRegisters(const Schema& input) const {
  for (size_t index = 0; index < registers.size(); ++index) {
    const Register& one = registers[index];
    if (one.kind > Kind::kGreatest || !CanRead(one, input)) return false;
    if (one.variable && *one.variable >= variables.size()) return false;
    if (one.nearer && (*one.nearer >= index || registers[*one.nearer].column != one.column ||
                       registers[*one.nearer].kind != one.kind || !Navigates(one.kind)))
      return false;
  }
  return !registers.empty();
}

bool Match::Suits(const Schema& input) const {
  if (!window.IsValid() || !window.is_instants() || !order.Suits(input) ||
      !IsLength(longest.value_or(0)) || !automaton.IsValid(variables.size()) ||
      !HasValidRegisters(input) || skip > Skip::kToRegister || skip_register >= registers.size())
    return false;
  const Schema output = Output(input);
  return std::ranges::all_of(variables, [&](const Variable& variable) {
    const auto& [name, flag, condition] = variable;
    return (!flag || (*flag < input.size() && input[*flag].type == Type::kBoolean)) &&
           (!condition || (condition->type() == Type::kBoolean && Reads(*condition, output)));
  });
}

}  // namespace nes::plan
