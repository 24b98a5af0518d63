#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>

#include "absl/functional/function_ref.h"
#include "absl/strings/str_cat.h"

#include "tests/differential/expression_samples.h"

namespace nes::test {
namespace {

using Wide = __int128;
using Number = std::optional<Wide>;

constexpr std::array kTypes = {Type::kInt8,  Type::kInt16,  Type::kInt32,  Type::kInt64,
                               Type::kUInt8, Type::kUInt16, Type::kUInt32, Type::kUInt64};

Wide Wrap(Wide number, Type type) {
  const Wide modulus = Wide{1} << (8 * WidthOf(type));
  number &= modulus - 1;
  return IsSignedInteger(type) && number >= modulus / 2 ? number - modulus : number;
}

// As in C++.
Type TypeOfSum(Type left, Type right) {
  const auto rank = [](Type type) {
    return (2 * WidthOf(type)) + (IsUnsignedInteger(type) ? 1 : 0);
  };
  return std::ranges::max({Type::kInt32, left, right}, {}, rank);
}

Type TypeOfQuotient(Type left, Type right) {
  const Type usual = TypeOfSum(left, right);
  const bool is_mixed = IsSignedInteger(left) || IsSignedInteger(right);
  return is_mixed && IsUnsignedInteger(usual) ? Type::kInt64 : usual;
}

Cell Print(Number number, Type type) {
  if (!number) return std::nullopt;
  if (type == Type::kBoolean) return *number != 0 ? "true" : "false";
  return *number < 0 ? absl::StrCat(static_cast<int64_t>(*number))
                     : absl::StrCat(static_cast<uint64_t>(*number));
}

struct Computed {
  std::string sql;
  Type type = Type::kNull;
  std::vector<Number> values;

  std::vector<Cell> Cells() const {
    std::vector<Cell> cells(values.size());
    std::ranges::transform(values, cells.begin(), [&](Number value) { return Print(value, type); });
    return cells;
  }
};

// NULL propagates, and the result wraps.
Computed Apply(const std::string& sql, Type type, const Computed& left, const Computed& right,
               absl::FunctionRef<Number(Wide, Wide)> operation) {
  Computed result{.sql = absl::StrCat("(", sql, ")"), .type = type};
  for (size_t row = 0; row < left.values.size(); ++row) {
    Number value;
    if (left.values[row] && right.values[row]) {
      value = operation(*left.values[row], *right.values[row]);
    }
    result.values.push_back(value ? Number(Wrap(*value, type)) : std::nullopt);
  }
  return result;
}

struct Operator {
  const char* opening;
  const char* middle;
  const char* closing;
  Type (*type)(Type, Type);
  Number (*compute)(Wide, Wide);

  Computed On(const Computed& left, const Computed& right) const {
    return Apply(absl::StrCat(opening, left.sql, middle, right.sql, closing),
                 type(left.type, right.type), left, right, compute);
  }
};

Number Sum(Wide left, Wide right) { return left + right; }
Number Difference(Wide left, Wide right) { return left - right; }
Number Product(Wide left, Wide right) {
  return static_cast<uint64_t>(left) * static_cast<uint64_t>(right);
}
Number Quotient(Wide left, Wide right) { return right == 0 ? Number() : left / right; }
Number Remainder(Wide left, Wide right) { return right == 0 ? Number() : left % right; }
Number ExclusiveOr(Wide left, Wide right) { return left ^ right; }

template <typename Comparison>
Number Compare(Wide left, Wide right) {
  return Comparison()(left, right) ? 1 : 0;
}

Type TypeOfComparison(Type /*left*/, Type /*right*/) { return Type::kBoolean; }

constexpr auto kArithmetic = std::to_array<Operator>({
    {"", " + ", "", TypeOfSum, Sum},
    {"", " - ", "", TypeOfSum, Difference},
    {"", " * ", "", TypeOfSum, Product},
    {"", " / NULLIF(", ", 0)", TypeOfQuotient, Quotient},
    {"", " % NULLIF(", ", 0)", TypeOfQuotient, Remainder},
    {"BITXOR(", ", ", ")", TypeOfSum, ExclusiveOr},
});

constexpr auto kComparisons = std::to_array<Operator>({
    {"", " = ", "", TypeOfComparison, Compare<std::equal_to<>>},
    {"", " < ", "", TypeOfComparison, Compare<std::less<>>},
    {"", " >= ", "", TypeOfComparison, Compare<std::greater_equal<>>},
    {"", " NOT IN (", ")", TypeOfComparison, Compare<std::not_equal_to<>>},
});

class Sampler {
 public:
  Sampler(std::mt19937_64& random, size_t rows) : random_(random), rows_(rows) {
    for (const Type type : kTypes) {
      Computed& column = columns_.emplace_back(absl::StrCat("{c_", NameOf(type), "}"), type);
      while (column.values.size() < rows) {
        column.values.push_back(random_() % 16 == 0 ? Number() : RandomNumber(type));
      }
    }
  }

  const std::vector<Computed>& columns() const { return columns_; }

  Computed Sample() {
    if (random_() % 3 != 0) return Compute(3);
    const Computed left = Compute(1);
    const Computed right = Compute(1);
    return Pick(kComparisons).On(left, right);
  }

 private:
  template <typename Items>
  const typename Items::value_type& Pick(const Items& items) {
    return items[random_() % items.size()];
  }

  // Mostly near zero or a type's limit, where the mistakes are.
  Wide RandomNumber(Type type) {
    if (random_() % 4 == 0) return Wrap(random_(), type);
    const Wide edge = random_() % 2 == 0 ? 0 : Wide{1} << ((8 * WidthOf(Pick(kTypes))) - 1);
    return Wrap(edge + static_cast<int>(random_() % 5) - 2, type);
  }

  Computed Leaf() {
    if (random_() % 4 != 0) return Pick(columns_);
    const Type type = Pick(kTypes);
    const Number number = RandomNumber(type);
    return {.sql = absl::StrCat(NameOf(type), "(", *Print(number, type), ")"),
            .type = type,
            .values = std::vector(rows_, number)};
  }

  Computed Convert(const Computed& operand) {
    const Type type = Pick(kTypes);
    const std::string ending = absl::StrCat(operand.sql, " AS ", NameOf(type), ")");
    if (random_() % 2 == 0) {
      return Apply("CAST(" + ending, type, operand, operand,
                   [](Wide number, Wide /*same*/) { return Number(number); });
    }
    const char* opening = random_() % 2 == 0 ? "TRY_CAST(" : "TRY_CAST('' || ";
    return Apply(opening + ending, type, operand, operand, [&](Wide number, Wide /*same*/) {
      return Wrap(number, type) == number ? Number(number) : Number();
    });
  }

  Computed Compute(int depth) {
    if (depth == 0 || random_() % 4 == 0) return Leaf();
    const Computed left = Compute(depth - 1);
    if (random_() % 4 == 0) return Convert(left);
    const Computed right = Compute(depth - 1);
    return Pick(kArithmetic).On(left, right);
  }

  std::mt19937_64& random_;
  size_t rows_;
  std::vector<Computed> columns_;
};

}  // namespace

ExpressionSamples SampleIntegers(std::mt19937_64& random, size_t rows, size_t expressions) {
  Sampler sampler(random, rows);
  ExpressionSamples samples;
  for (const Computed& column : sampler.columns()) {
    samples.columns.push_back(
        {.name = "c_" + NameOf(column.type), .type = column.type, .cells = column.Cells()});
  }
  while (samples.expressions.size() < expressions) {
    const Computed computed = sampler.Sample();
    samples.expressions.push_back(
        {.sql = computed.sql, .type = computed.type, .expected = computed.Cells()});
  }
  return samples;
}

}  // namespace nes::test
