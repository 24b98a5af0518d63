#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"

#include "nes-common/data/batch.h"
#include "nes-connectors/text/spelling.h"
#include "nes-connectors/text/values/timestamp_reader.h"
#include "nes-runtime/input/format/convert_fields.h"
#include "nes-runtime/input/format/input_format.h"

namespace nes {

// From one source's text fields to values. A column first goes through the quickest loop for its
// type; other spellings cost only the fields that this leaves unread. Safe for concurrent use.
class FieldConverter {
 public:
  // `spellings` has one for each column.
  FieldConverter(const Expectation& expected, std::vector<Spelling> spellings);

  // Like ConvertFields.
  template <typename FieldOf>
  void Convert(size_t column, FieldOf field_of, Selection records, ColumnData output, Arena& arena,
               std::vector<uint32_t>& unread) const {
    const Type type = schema_[column].type;
    if (const std::optional<NumeralRules> rules = RulesFor(column)) {
      ConvertNumerals(type, *rules, field_of, records, output, unread);
      if (!unread.empty() && SuitsPlainLoop(column)) {
        std::vector<uint32_t> rest = std::exchange(unread, {});
        ConvertFields(type, field_of, {rest.data(), rest.size()}, output, unread);
      }
    } else if (SuitsPlainLoop(column)) {
      ConvertFields(type, field_of, records, output, unread);
    } else {
      unread.assign(records.begin(), records.end());
    }
    ReadEach(column, field_of, output, arena, unread);
  }

  bool Accepts(size_t column, Text field, Arena& arena) const;

  // Whether an unquoted field is one that the option null_values names.
  bool IsListedAsNull(Text field) const;
  bool has_null_values() const { return null_values_.has_value(); }

  // For a field that gave no value. Quoted, a word for NULL is just a word.
  Flaw Judge(size_t column, Text field, bool is_quoted) const;
  std::string Explain(size_t column, Text field, bool is_quoted) const;

 private:
  // Nothing unless it is a column of numbers, of which the usual ones need no closer look.
  std::optional<NumeralRules> RulesFor(size_t column) const;
  bool SuitsPlainLoop(size_t column) const;
  // Leaves in `records` those that give no value.
  void ReadEach(size_t column, absl::FunctionRef<Text(uint32_t)> field_of, ColumnData output,
                Arena& arena, std::vector<uint32_t>& records) const;
  template <typename Stored>
  bool Read(size_t column, Text field, Arena& arena, Stored& value) const;
  template <typename Number>
  bool ReadNumber(size_t column, Text field, Number& value) const;
  std::optional<char> MarkFor(size_t column, Text field) const;
  std::optional<std::string> DescribeAmbiguity(size_t column, Text field) const;

  Schema schema_;
  bool is_inferred_;
  std::vector<Spelling> spellings_;
  TimestampReader timestamps_;
  std::optional<std::vector<std::string>> null_values_;  // In place of the usual words.
};

}  // namespace nes
