// Random expressions over a random table, with the results that a second opinion gives.
#pragma once

#include <cstddef>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include "nes-common/data/type.h"

namespace nes::test {

// A value as it is printed, or NULL. It has no comma, quote or line break.
using Cell = std::optional<std::string>;

struct SampleColumn {
  std::string name;
  Type type = Type::kNull;
  bool nullable = true;
  std::vector<Cell> cells{};
};

struct ExpressionSample {
  std::string sql;  // With each column's name in braces.
  Type type = Type::kNull;
  std::vector<Cell> expected;  // For each row.
};

struct ExpressionSamples {
  std::vector<SampleColumn> columns;
  std::vector<ExpressionSample> expressions;
};

// Logic, text and small numbers, for which SQLite gives the results.
ExpressionSamples SampleWithSqlite(std::mt19937_64& random, size_t rows, size_t expressions);

// Integers of every type and over their whole range, which SQLite lacks. The results are computed
// in 128 bits.
ExpressionSamples SampleIntegers(std::mt19937_64& random, size_t rows, size_t expressions);

}  // namespace nes::test
