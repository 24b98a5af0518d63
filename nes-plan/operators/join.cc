#include "nes-plan/operators/join.h"

#include "nes-plan/analysis/column_references.h"

namespace nes::plan {

Schema Join::PairSchema(const Schema& left, const Schema& right) {
  Schema pair = left;
  pair.insert(pair.end(), right.begin(), right.end());
  return pair;
}

Schema Join::Output(const Schema& left, const Schema& right) const {
  Schema output = {{.name = {"start"}, .type = window.time_type},
                   {.name = {"end"}, .type = window.time_type}};
  for (const size_t side : {kLeft, kRight}) {
    for (Column column : side == kLeft ? left : right) {
      column.nullable = column.nullable || keeps_unmatched[1 - side];
      output.push_back(std::move(column));
    }
  }
  return output;
}

bool Join::Suits(const Schema& left, const Schema& right) const {
  const auto has_time = [&](const Schema& input, size_t side) {
    return time_columns[side] < input.size() && IsTimeType(input[time_columns[side]].type);
  };
  return window.IsValid() && has_time(left, kLeft) && has_time(right, kRight) &&
         condition.type() == Type::kBoolean && Reads(condition, PairSchema(left, right));
}

}  // namespace nes::plan
