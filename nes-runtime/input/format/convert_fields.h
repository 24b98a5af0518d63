#pragma once

#include <cstdint>
#include <vector>

#include "nes-common/conversion/parse_value.h"
#include "nes-common/data/batch.h"

namespace nes {

// Records::Convert for a format whose fields are text. `field_of(record)` returns a Text, and is
// inlined into a loop of its own for each type. Text is never unread here: only the format knows
// how it spells a NULL one.
template <typename FieldOf>
void ConvertFields(Type type, FieldOf field_of, Selection records, ColumnData output,
                   std::vector<uint32_t>& unread) {
  DispatchOnParser(type, [=, &unread]<typename Stored>(auto parse) {
    // Local copies, which the compiler can keep in registers across the stores.
    const FieldOf local_field_of = field_of;
    Stored* const values = output.As<Stored>();
    for (const uint32_t record : records) {
      if (parse(local_field_of(record), values[record])) [[likely]]
        continue;
      values[record] = Stored();
      unread.push_back(uint32_t{record});
    }
  });
}

}  // namespace nes
