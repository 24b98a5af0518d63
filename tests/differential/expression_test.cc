// Each random expression is computed twice: by compiled code for every row, and by constant folding
// with one row's values in place of the columns. NES_SEED chooses other expressions.
#include <algorithm>
#include <cstdlib>
#include <string>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/types/span.h"
#include "gtest/gtest.h"

#include "tests/differential/expression_samples.h"
#include "tests/support/process.h"

namespace nes::test {
namespace {

constexpr size_t kRows = 40;

using Columns = std::vector<SampleColumn>;

uint64_t Seed() {
  const char* chosen = std::getenv("NES_SEED");
  return chosen == nullptr ? 1 : std::strtoull(chosen, nullptr, 10);
}

std::string LiteralOf(const SampleColumn& column, size_t row) {
  const Cell& cell = column.cells[row];
  if (!cell) return absl::StrCat("CAST(NULL AS ", NameOf(column.type), ")");
  return absl::StrCat(NameOf(column.type), "('", *cell, "')");
}

std::string OverColumns(const std::string& sql) {
  return absl::StrReplaceAll(sql, {{"{", ""}, {"}", ""}});
}

std::string OverLiterals(std::string sql, const Columns& columns, size_t row) {
  for (const SampleColumn& column : columns) {
    absl::StrReplaceAll({{absl::StrCat("{", column.name, "}"), LiteralOf(column, row)}}, &sql);
  }
  return sql;
}

void WriteTable(const Columns& columns, const Folder& folder) {
  std::string data;
  for (size_t row = 0; row < kRows; ++row) {
    data += absl::StrJoin(columns, ",", [&](std::string* line, const SampleColumn& column) {
      if (column.cells[row]) absl::StrAppend(line, "\"", *column.cells[row], "\"");
    });
    data += "\n";
  }
  folder.Write("table.csv", data);
  const std::string schema =
      absl::StrJoin(columns, ", ", [](std::string* text, const SampleColumn& column) {
        absl::StrAppend(text, column.name, " ", NameOf(column.type),
                        column.nullable ? "" : " NOT NULL");
      });
  folder.Write("table.sql", absl::StrCat("CREATE LOGICAL SOURCE data(", schema, ");",
                                         "CREATE PHYSICAL SOURCE FOR data TYPE File ",
                                         "SET(file_path = 'table.csv');"));
}

bool Agrees(absl::string_view field, const Cell& expected, Type type) {
  if (field.empty() || !expected) return field.empty() && !expected;
  if (field.front() == '"') field = field.substr(1, field.size() - 2);
  if (!IsFloat(type)) return field == *expected;
  double number = 0;
  return absl::SimpleAtod(field, &number) && number == std::strtod(expected->c_str(), nullptr);
}

void CheckField(absl::string_view field, const ExpressionSample& sample, const Columns& columns,
                size_t row, absl::string_view how) {
  ASSERT_TRUE(Agrees(field, sample.expected[row], sample.type))
      << how << " " << OverColumns(sample.sql) << "\nin row " << row << ", where it is "
      << OverLiterals(sample.sql, columns, row) << ",\ngives [" << field << "] instead of ["
      << sample.expected[row].value_or("NULL") << "]";
}

void CheckBatch(absl::Span<const ExpressionSample> batch, const Columns& columns,
                const Folder& folder) {
  std::vector<std::string> items;
  for (size_t index = 0; index < batch.size(); ++index) {
    const std::string& sql = batch[index].sql;
    items.push_back(absl::StrCat(OverColumns(sql), " AS compiled_", index));
    items.push_back(absl::StrCat(OverLiterals(sql, columns, index % kRows), " AS folded_", index));
  }
  folder.Write("query.sql", absl::StrCat("SELECT ", absl::StrJoin(items, ",\n"), " FROM data"));
  const Outcome outcome = RunToEnd(folder, {"nebuli", "run", "table.sql", "query.sql"});
  ASSERT_EQ(outcome.status, 0) << outcome.errors;
  const std::vector<std::string> lines = Lines(outcome.output);
  ASSERT_EQ(lines.size(), 1 + kRows);
  for (size_t row = 0; row < kRows; ++row) {
    const std::vector<absl::string_view> fields = absl::StrSplit(lines[1 + row], ',');
    ASSERT_EQ(fields.size(), items.size());
    for (size_t index = 0; index < batch.size(); ++index) {
      CheckField(fields[2 * index], batch[index], columns, row, "Compiled");
      if (index % kRows == row)
        CheckField(fields[(2 * index) + 1], batch[index], columns, row, "Folded");
    }
    if (testing::Test::HasFailure()) return;
  }
}

void Check(decltype(SampleIntegers) sample, size_t count) {
  SCOPED_TRACE(absl::StrCat("NES_SEED=", Seed()));
  std::mt19937_64 random(Seed());
  const ExpressionSamples samples = sample(random, kRows, count);
  const Folder folder;
  WriteTable(samples.columns, folder);
  absl::Span<const ExpressionSample> rest = samples.expressions;
  for (size_t round = 0; !rest.empty() && !testing::Test::HasFailure(); ++round) {
    // Large queries are compiled without optimization, so there are both kinds.
    const size_t size = std::min<size_t>(rest.size(), round % 3 == 2 ? 200 : 25);
    CheckBatch(rest.first(size), samples.columns, folder);
    rest.remove_prefix(size);
  }
}

TEST(Expressions, AgreeWithSqlite) { Check(SampleWithSqlite, 2500); }

TEST(Expressions, OfIntegersAgreeWithWideArithmetic) { Check(SampleIntegers, 1500); }

}  // namespace
}  // namespace nes::test
