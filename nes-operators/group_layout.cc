#include "nes-operators/group_layout.h"

namespace nes {

GroupLayout::GroupLayout(const Aggregate& aggregate)
    : columns(aggregate.StateSchema()), key_count(aggregate.keys.size()) {
  columns.erase(columns.begin());  // The window's start is the same for a whole table.
  fields.resize(columns.size());
  size_t offset = sizeof(uint64_t);
  // Widest first, so that every field is aligned without padding.
  for (size_t width = sizeof(Text); width > 0; width /= 2) {
    for (size_t index = 0; index < columns.size(); ++index) {
      if (WidthOf(columns[index].type) != width) continue;
      fields[index].offset = offset;
      offset += width;
    }
  }
  for (size_t index = 0; index < columns.size(); ++index) {
    if (columns[index].nullable) fields[index].null_offset = offset++;
  }
  slot_size = (offset + 7) / 8 * 8;
}

}  // namespace nes
