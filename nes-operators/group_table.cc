#include "nes-operators/group_table.h"

#include <algorithm>
#include <bit>
#include <compare>
#include <cstring>
#include <random>
#include <type_traits>
#include <utility>

#include "nes-common/data/key_hash.h"
#include "nes-common/data/type_dispatch.h"
#include "nes-common/status.h"

namespace nes {
namespace {

constexpr size_t kScanBatchRows = 2048;
constexpr size_t kLargestSortedTable = 256;

// The generated loop is worth calling for this many rows, so a busy table leaves room for them.
constexpr size_t kShortestRun = 128;

// A table takes room for more only once it has outgrown this, since it may get just a stray row.
constexpr size_t kMostGroupsAtFirst = 16384;

constexpr size_t kRowsPerSlotToThinOut = 2;
constexpr size_t kThinnest = 8;  // Slots for each group.
constexpr size_t kLargestThinTable = size_t{512} << 10;

// Each table orders its slots differently. Otherwise one table's groups, scanned in order, would
// all fall on the same end of the next table, and take quadratic time to insert.
uint64_t RandomMultiplier() {
  thread_local std::mt19937_64 generator(std::random_device{}());
  return generator() | 1;
}

template <typename Stored>
Stored Read(const char* slot, size_t offset) {
  Stored value;
  std::memcpy(&value, slot + offset, sizeof(value));
  return value;
}

// At least what AllocateBatch takes.
size_t MeasureBatch(const Schema& schema, size_t rows) {
  constexpr size_t kLargestAlignment = 16;
  size_t bytes = 0;
  for (const Column& column : schema) {
    bytes += sizeof(ColumnData) + kLargestAlignment + (rows * WidthOf(column.type));
    if (column.nullable) bytes += ValidityBytes(rows);
  }
  return bytes;
}

GroupTable::Groups WithHashes(const GroupLayout& layout, const Batch& groups, Arena& arena) {
  auto* hashes = arena.Allocate<uint64_t>(groups.size);
  HashKeys({layout.columns.data(), layout.key_count}, groups.columns, 0, {hashes, groups.size});
  return {.batch = groups, .hashes = hashes};
}

}  // namespace

GroupTable::GroupTable(const GroupLayout& layout, const Combiner& combiner, PagePool& pool,
                       size_t expected_groups)
    : layout_(layout),
      combiner_(combiner),
      pool_(pool),
      expected_groups_(expected_groups),
      view_{.multiplier = RandomMultiplier(), .texts = &texts_} {
  Reserve(std::clamp<size_t>(expected_groups, 2, kMostGroupsAtFirst));
}

absl::Status GroupTable::Add(const Groups& groups, size_t begin, size_t end) {
  ThinOut(end - begin);
  while (begin < end) {
    const size_t groups_to_fit = std::max(size_, std::min(end - begin, kShortestRun));
    if (2 * groups_to_fit > capacity()) NES_RETURN_IF_ERROR(Grow(groups_to_fit));
    // Were every row a new group, the table would become three quarters full.
    const size_t run_end = std::min(end, begin + (capacity() / 4 * 3) - size_);
    NES_ASSIGN_OR_RETURN(
        const size_t added,
        combiner_.Combine(groups.batch.columns.data(), groups.hashes, begin, run_end, view_));
    size_ += added;
    begin = run_end;
  }
  return absl::OkStatus();
}

// A large table could take its worker far beyond the limit before its task ends, so it asks first.
absl::Status GroupTable::Grow(size_t groups) {
  groups = std::max(groups, expected_groups_);
  const size_t bytes = std::bit_ceil(2 * groups) * layout_.slot_size;
  if (!pool_.HasSpare(bytes)) NES_RETURN_IF_ERROR(MemoryAccount::MakeRoomFor(bytes));
  Reserve(groups);
  return absl::OkStatus();
}

// Grows the table until `groups` would fill at most half of it.
void GroupTable::Reserve(size_t groups) {
  if (2 * groups <= capacity()) return;
  const size_t slots = std::bit_ceil(2 * groups);
  const size_t slot_size = layout_.slot_size;
  Pages old = std::exchange(memory_, pool_.Take(slots * slot_size));
  view_.slots = memory_.data();
  view_.shift = 64 - std::countr_zero(slots);
  view_.mask = slots - 1;
  for (size_t from = 0; from < old.size(); from += slot_size) {
    const uint64_t hash = LoadWord(old.data() + from);
    if (hash == 0) continue;
    size_t slot = (hash * view_.multiplier) >> view_.shift;
    while (LoadWord(view_.slots + (slot * slot_size)) != 0) slot = (slot + 1) & view_.mask;
    std::memcpy(view_.slots + (slot * slot_size), old.data() + from, slot_size);
  }
  pool_.Return(std::move(old));
}

// In a table that fits the cache, a row's main cost is the mispredicted branch when its key is not
// in its home slot. More room makes that rare, and pays once the keys come again and again.
void GroupTable::ThinOut(size_t rows) {
  rows_added_ += rows;
  const bool is_busy = rows_added_ > kRowsPerSlotToThinOut * capacity();
  if (is_busy && kThinnest * size_ > capacity() && 4 * memory_.size() <= kLargestThinTable)
    Reserve(2 * capacity());
}

absl::Status GroupTable::Absorb(const GroupTable& other, Arena& arena) {
  return other.Scan(/*sorts=*/false, arena,
                    [&](const Groups& groups) { return Add(groups, 0, groups.batch.size); });
}

absl::Status GroupTable::Absorb(const PackedGroups& other, Arena& arena) {
  const Arena::Scope scope(arena);
  return Add(WithHashes(layout_, other.batch, arena), 0, other.size());
}

std::shared_ptr<const PackedGroups> GroupTable::Pack(Arena& arena) const {
  const Arena::Scope scope(arena);
  auto packed = std::make_shared<PackedGroups>();
  packed->memory.Reserve(MeasureBatch(layout_.columns, size_));
  size_t position = 0;
  packed->batch = ToColumns(ListGroups(position, size_, arena), packed->memory);
  for (size_t index = 0; index < layout_.columns.size(); ++index) {
    if (!IsStoredAsText(layout_.columns[index].type)) continue;
    for (Text& text : absl::MakeSpan(packed->batch.columns[index].As<Text>(), size_)) {
      text = packed->texts.Copy(text);
    }
  }
  return packed;
}

absl::Status GroupTable::Scan(Arena& arena, Consumer consume) const {
  return Scan(/*sorts=*/size_ <= kLargestSortedTable, arena, consume);
}

absl::Status GroupTable::Scan(bool sorts, Arena& arena, Consumer consume) const {
  for (size_t position = 0; position < capacity();) {
    const Arena::Scope scope(arena);
    const absl::Span<const char*> slots =
        ListGroups(position, std::min(size_, kScanBatchRows), arena);
    if (slots.empty()) break;
    if (sorts) {
      std::ranges::sort(
          slots, [&](const char* left, const char* right) { return SortsBefore(left, right); });
    }
    auto* hashes = arena.Allocate<uint64_t>(slots.size());
    std::ranges::transform(slots, hashes, LoadWord);
    NES_RETURN_IF_ERROR(consume({.batch = ToColumns(slots, arena), .hashes = hashes}));
  }
  return absl::OkStatus();
}

// The slots that are taken from `position` on, which it moves past them.
absl::Span<const char*> GroupTable::ListGroups(size_t& position, size_t most, Arena& arena) const {
  const char** const slots = arena.Allocate<const char*>(most);
  const size_t slot_size = layout_.slot_size;
  const char* const end = view_.slots + (capacity() * slot_size);
  const char* slot = view_.slots + (position * slot_size);
  size_t count = 0;
  for (; slot != end && count < most; slot += slot_size) {
    slots[count] = slot;
    count += LoadWord(slot) != 0 ? 1 : 0;
  }
  position = (slot - view_.slots) / slot_size;
  return {slots, count};
}

Batch GroupTable::ToColumns(absl::Span<const char* const> slots, Arena& arena) const {
  const Batch batch = AllocateBatch(layout_.columns, slots.size(), arena);
  for (size_t index = 0; index < layout_.columns.size(); ++index) {
    const GroupLayout::Field field = layout_.fields[index];
    const ColumnData column = batch.columns[index];
    DispatchOnStorage(layout_.columns[index].type, [&]<typename Stored>() {
      std::ranges::transform(slots, column.As<Stored>(),
                             [&](const char* slot) { return Read<Stored>(slot, field.offset); });
    });
    if (column.validity == nullptr) continue;
    for (size_t row = 0; row < slots.size(); ++row) {
      if (slots[row][field.null_offset] != 0) column.SetNull(row);
    }
  }
  return batch;
}

// NULL sorts last.
bool GroupTable::SortsBefore(const char* left, const char* right) const {
  for (size_t index = 0; index < layout_.key_count; ++index) {
    const GroupLayout::Field field = layout_.fields[index];
    if (layout_.columns[index].nullable) {
      if (left[field.null_offset] != right[field.null_offset]) return right[field.null_offset] != 0;
      if (left[field.null_offset] != 0) continue;
    }
    const std::weak_ordering order = DispatchOnStorage(
        layout_.columns[index].type, [&]<typename Stored>() -> std::weak_ordering {
          const auto one = Read<Stored>(left, field.offset);
          const auto other = Read<Stored>(right, field.offset);
          if constexpr (std::is_same_v<Stored, Text>) {
            return one.view().compare(other.view()) <=> 0;
          } else {
            return std::weak_order(one, other);
          }
        });
    if (std::is_neq(order)) return std::is_lt(order);
  }
  return false;
}

GroupTable::Groups GroupTableFactory::GroupsOf(const Batch& states, Arena& arena) const {
  const Batch columns{.columns = states.columns.subspan(1, layout_.columns.size()),
                      .size = states.size};
  return WithHashes(layout_, columns, arena);
}

void GroupTableFactory::Save(const PackedGroups& groups, StateWriter& writer) const {
  writer.WriteRows(layout_.columns, groups.batch);
}

void GroupTableFactory::Save(const GroupTable& table, StateWriter& writer) const {
  Save(*table.Pack(writer.arena()), writer);
}

std::unique_ptr<GroupTable> GroupTableFactory::Restore(StateReader& reader) const {
  std::unique_ptr<GroupTable> table = Make(1);
  reader.ReadRows(layout_.columns, [&](const Batch& groups) {
    return table->Add(WithHashes(layout_, groups, reader.arena()), 0, groups.size);
  });
  return table;
}

}  // namespace nes
