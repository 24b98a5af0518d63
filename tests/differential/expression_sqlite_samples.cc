#include <memory>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include <sqlite3.h>

#include "nes-common/status.h"
#include "tests/differential/expression_samples.h"

namespace nes::test {
namespace {

// Numbers are at most 12, so that nothing of this depth overflows.
constexpr int kDepth = 3;

constexpr Type kInteger = Type::kInt64;
constexpr Type kFloat = Type::kFloat64;
constexpr Type kText = Type::kText;
constexpr Type kBoolean = Type::kBoolean;

// One way to make a value. $0, $1 and $2 stand for the operands.
struct Form {
  Type result;
  std::vector<Type> operands;
  std::string ours;
  std::string theirs = ours;
};

const std::vector<Form> kFormsOfOneType = {
    {kInteger, {kInteger, kInteger}, "$0 / NULLIF($1, 0)"},
    {kInteger, {kInteger, kInteger}, "$0 % NULLIF($1, 0)"},
    {kInteger, {kInteger, kInteger}, "CASE WHEN $1 <> 0 THEN $0 / $1 ELSE 7 END"},
    {kInteger, {kInteger, kInteger}, "BITAND($0, $1)", "$0 & $1"},
    {kInteger, {kInteger}, "SIGN($0)"},
    {kInteger, {kFloat}, "CAST($0 AS BIGINT)"},
    {kInteger, {kBoolean}, "$0::BIGINT", "CAST($0 AS BIGINT)"},
    {kInteger, {kInteger}, "CAST(CAST($0 AS TEXT) AS BIGINT)"},
    {kInteger, {kText}, "LENGTH($0)"},
    {kInteger, {kText, kText}, "POSITION($0 IN $1)", "INSTR($1, $0)"},
    {kFloat, {kFloat, kFloat}, "$0 / NULLIF($1, 0)"},
    {kFloat, {kFloat, kInteger}, "$0 * $1"},
    {kFloat, {kInteger}, "CAST($0 AS DOUBLE)"},
    {kFloat, {kFloat}, "ROUND($0)"},
    {kFloat, {kFloat}, "CAST(CAST($0 AS TEXT) AS DOUBLE)", "$0"},
    {kText, {kText, kText}, "$0 || $1"},
    {kText, {kText, kInteger}, "$0 || $1"},
    {kText, {kText, kText, kText}, "CONCAT($0, $1, $2)", "$0 || $1 || $2"},
    {kText, {kText}, "LOWER($0)"},
    {kText, {kText}, "UPPER($0)"},
    {kText, {kText}, "TRIM($0)"},
    {kText, {kText, kText}, "LTRIM($0, $1)"},
    {kText, {kText, kText}, "TRIM(TRAILING $1 FROM $0)", "RTRIM($0, $1)"},
    {kText, {kText, kInteger}, "SUBSTR($0, $1 % 7)"},
    {kText, {kText, kInteger, kInteger}, "SUBSTR($0, $1 % 7, $2 % 7)"},
    {kText, {kText, kInteger}, "LEFT($0, ABS($1 % 7))", "SUBSTR($0, 1, ABS($1 % 7))"},
    {kText, {kText, kText}, "REPLACE($0, 'a', $1)"},
    {kText, {kText}, "FROM_BASE64(TO_BASE64($0))", "$0"},
    {kBoolean, {kBoolean, kBoolean}, "$0 AND $1"},
    {kBoolean, {kBoolean, kBoolean}, "$0 OR $1"},
    {kBoolean, {kBoolean, kBoolean, kBoolean}, "$0 OR NOT $1 AND $2"},
    {kBoolean, {kBoolean}, "NOT $0"},
    {kBoolean, {kBoolean}, "$0 IS TRUE"},
    {kBoolean, {kBoolean}, "$0 IS NOT FALSE"},
    {kBoolean, {kInteger, kFloat}, "$0 < $1"},
    {kBoolean, {kText, kText}, "$0 LIKE $1"},
    {kBoolean, {kText, kText}, "$0 NOT LIKE '%' || $1 || '%'"},
    {kBoolean, {kText, kText, kText}, "$0 LIKE $1 || '%_' || $2"},
    {kBoolean, {kText, kText}, "$0 LIKE '%' || $1 || '%%' ESCAPE 'b'"},
    {kBoolean, {kText, kText}, "$0 ILIKE $1 || '%'", "LOWER($0) LIKE LOWER($1) || '%'"},
    {kBoolean, {kText, kText}, "CONTAINS($0, $1)", "INSTR($0, $1) > 0"},
    {kBoolean, {kText, kText}, "STARTS_WITH($0, $1)", "INSTR($0, $1) = 1"},
};

std::vector<Form> AllForms() {
  std::vector<Form> forms = kFormsOfOneType;
  for (const Type type : {kInteger, kFloat}) {
    for (const char* sql : {"$0 + $1", "$0 - $1", "$0 * $1", "-$0", "+$0", "ABS($0)"}) {
      forms.push_back({type, {type, type}, sql});
    }
  }
  for (const Type type : {kInteger, kFloat, kText, kBoolean}) {
    for (const char* sql :
         {"$0 = $1", "$0 <> $1", "$0 < $1", "$0 >= $1", "$0 IS NULL", "$0 IS DISTINCT FROM $1",
          "$0 IN ($1, $2)", "$0 NOT IN ($1, $2)", "$0 BETWEEN $1 AND $2"}) {
      forms.push_back({kBoolean, {type, type, type}, sql});
    }
    forms.push_back({type, {type, type}, "COALESCE($0, $1)"});
    forms.push_back({type, {type, type}, "NULLIF($0, $1)"});
    forms.push_back({type, {type, type}, "GREATEST($0, $1)", "COALESCE(MAX($0, $1), $0, $1)"});
    forms.push_back({type, {kBoolean, type}, "CASE WHEN $0 THEN $1 END"});
    forms.push_back({type, {kBoolean, type, type}, "IF($0, $1, $2)", "IIF($0, $1, $2)"});
    forms.push_back({type, {kInteger, type, type}, "CASE $0 WHEN 1 THEN $1 ELSE $2 END"});
  }
  return forms;
}

std::string ToLiteral(Type type, const Cell& cell) {
  if (!cell) return absl::StrCat("CAST(NULL AS ", NameOf(type), ")");
  return type == kText ? absl::StrCat("'", *cell, "'") : *cell;
}

class Sampler {
 public:
  Sampler(std::mt19937_64& random, size_t rows) : random_(random) {
    sqlite3* opened = nullptr;
    NES_CHECK(sqlite3_open(":memory:", &opened) == SQLITE_OK);
    database_.reset(opened);
    Query("PRAGMA case_sensitive_like = ON", kText);
    Query("CREATE TABLE t(a, b, c, x, y, s, t, p, q)", kText);
    for (size_t row = 0; row < rows; ++row) AddRow();
  }

  const std::vector<SampleColumn>& columns() const { return columns_; }

  ExpressionSample Sample() {
    const Type type = Pick<Type>({kInteger, kFloat, kText, kBoolean, kBoolean});
    const Written written = Write(type, kDepth);
    const std::string query = absl::StrCat("SELECT ", written.theirs, " FROM t ORDER BY rowid");
    return {.sql = written.ours, .type = type, .expected = Query(query, type)};
  }

 private:
  struct Written {
    std::string ours;
    std::string theirs = ours;
  };

  template <typename Item>
  Item Pick(const std::vector<Item>& items) {
    return items[random_() % items.size()];
  }

  Cell RandomCell(Type type, bool nullable) {
    if (nullable && random_() % 8 == 0) return std::nullopt;
    if (type == kBoolean) return random_() % 2 == 0 ? "true" : "false";
    if (IsUnsignedInteger(type)) return absl::StrCat(random_() % 13);
    const int number = static_cast<int>(random_() % 25) - 12;
    if (IsInteger(type)) return absl::StrCat(number);
    if (IsFloat(type)) return absl::StrFormat("%.2f", number / 4.0);
    std::string text;
    for (size_t length = Pick<size_t>({0, 1, 1, 2, 3, 5, 12}); length > 0; --length) {
      text += Pick<const char*>({"a", "a", "b", "A", " ", "%", "_", "€"});
    }
    return text;
  }

  void AddRow() {
    std::vector<std::string> literals;
    for (SampleColumn& column : columns_) {
      column.cells.push_back(RandomCell(column.type, column.nullable));
      literals.push_back(ToLiteral(column.type, column.cells.back()));
    }
    Query(absl::StrCat("INSERT INTO t VALUES (", absl::StrJoin(literals, ", "), ")"), kText);
  }

  Written WriteLeaf(Type type) {
    if (random_() % 3 == 0)
      return {absl::StrCat("(", ToLiteral(type, RandomCell(type, true)), ")")};
    while (true) {
      const SampleColumn& column = columns_[random_() % columns_.size()];
      if ((IsInteger(column.type) ? kInteger : column.type) != type) continue;
      return {.ours = absl::StrCat("{", column.name, "}"), .theirs = column.name};
    }
  }

  Written Write(Type type, int depth) {
    if (depth == 0 || (depth < kDepth && random_() % 3 == 0)) return WriteLeaf(type);
    const Form* form = nullptr;
    while (form == nullptr || form->result != type) form = &forms_[random_() % forms_.size()];
    Written written{absl::StrCat("(", form->ours, ")"), absl::StrCat("(", form->theirs, ")")};
    for (size_t index = 0; index < form->operands.size(); ++index) {
      const Written operand = Write(form->operands[index], depth - 1);
      const std::string mark = absl::StrCat("$", index);
      absl::StrReplaceAll({{mark, operand.ours}}, &written.ours);
      absl::StrReplaceAll({{mark, operand.theirs}}, &written.theirs);
    }
    return written;
  }

  static Cell ReadCell(sqlite3_stmt* statement, Type type) {
    if (sqlite3_column_type(statement, 0) == SQLITE_NULL) return std::nullopt;
    if (type == kBoolean) return sqlite3_column_int(statement, 0) != 0 ? "true" : "false";
    if (type == kFloat) return absl::StrFormat("%.17g", sqlite3_column_double(statement, 0));
    return reinterpret_cast<const char*>(sqlite3_column_text(statement, 0));
  }

  std::vector<Cell> Query(const std::string& sql, Type type) {
    sqlite3_stmt* statement = nullptr;
    NES_CHECK(sqlite3_prepare_v2(database_.get(), sql.c_str(), -1, &statement, nullptr) ==
              SQLITE_OK);
    std::vector<Cell> cells;
    while (sqlite3_step(statement) == SQLITE_ROW) cells.push_back(ReadCell(statement, type));
    NES_CHECK(sqlite3_finalize(statement) == SQLITE_OK);
    return cells;
  }

  std::mt19937_64& random_;
  std::unique_ptr<sqlite3, decltype(&sqlite3_close)> database_{nullptr, sqlite3_close};
  const std::vector<Form> forms_ = AllForms();
  std::vector<SampleColumn> columns_ = {{"a", kInteger},       {"b", Type::kInt16, false},
                                        {"c", Type::kUInt8},   {"x", kFloat},
                                        {"y", kFloat, false},  {"s", kText},
                                        {"t", kText, false},   {"p", kBoolean},
                                        {"q", kBoolean, false}};
};

}  // namespace

ExpressionSamples SampleWithSqlite(std::mt19937_64& random, size_t rows, size_t expressions) {
  Sampler sampler(random, rows);
  ExpressionSamples samples{.columns = sampler.columns()};
  while (samples.expressions.size() < expressions) samples.expressions.push_back(sampler.Sample());
  return samples;
}

}  // namespace nes::test
