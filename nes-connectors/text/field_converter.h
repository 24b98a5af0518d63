#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "nes-common/data/batch.h"
#include "nes-common/options.h"
#include "nes-connectors/text/timestamp_reader.h"
#include "nes-runtime/input/convert_fields.h"

namespace nes {

// From one source's text fields to values, as its options say. Safe for concurrent use.
class FieldConverter {
 public:
  explicit FieldConverter(const Options& options) : timestamps_(options) {}

  // Like ConvertFields.
  template <typename FieldOf>
  void Convert(Type type, FieldOf field_of, Selection records, ColumnData output,
               std::vector<uint32_t>& unread) const {
    if (type != Type::kTimestamp || timestamps_.is_plain()) {
      ConvertFields(type, field_of, records, output, unread);
      return;
    }
    auto* const values = output.As<int64_t>();
    for (const uint32_t record : records) {
      if (timestamps_.Read(field_of(record), values[record])) continue;
      values[record] = 0;
      unread.push_back(record);
    }
  }

  bool Accepts(Type type, Text field) const;

  // Why `field` is no value for `column`, as a sentence.
  std::string Explain(const Column& column, Text field) const;

 private:
  TimestampReader timestamps_;
};

}  // namespace nes
