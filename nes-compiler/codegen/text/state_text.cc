#include "nes-compiler/codegen/text/state_text.h"

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "nes-common/data/arena.h"
#include "nes-functions/aggregate_function.h"

namespace nes {
namespace {

// Below this, compacting would cost more time than the memory is worth.
constexpr uint64_t kSmallestCompacted = 256;

// A Text that may be written to.
struct StateText {
  char* data;
  uint64_t size;

  static StateText Load(const void* field) {
    StateText text{};
    std::memcpy(&text, field, sizeof(text));
    return text;
  }

  void Store(void* field) const { std::memcpy(field, this, sizeof(*this)); }

  uint64_t capacity() const { return LoadWord(data - sizeof(uint64_t)); }
};

static_assert(sizeof(StateText) == sizeof(Text));

char* Allocate(Arena& arena, uint64_t capacity) {
  char* header = arena.Allocate<char>(sizeof(capacity) + capacity);
  std::memcpy(header, &capacity, sizeof(capacity));
  return header + sizeof(capacity);
}

char* New(Arena* arena, const char* data, uint64_t size) {
  return static_cast<char*>(std::memcpy(Allocate(*arena, size), data, size));
}

// Generated code can call only functions that return something.
uint64_t Replace(Arena* arena, void* field, const char* data, uint64_t size) {
  StateText held = StateText::Load(field);
  if (size > held.capacity()) held.data = Allocate(*arena, std::max(size, 2 * held.capacity()));
  std::memmove(held.data, data, size);
  held.size = size;
  held.Store(field);
  return size;
}

// Leaves at least half of the capacity free after `added` more bytes, which pays for the next time.
void MakeRoom(Arena& arena, const Collection& collection, uint64_t added, StateText& held) {
  if (collection.compact != nullptr && held.capacity() >= kSmallestCompacted) {
    held.size = collection.compact(held.data, held.size);
  }
  const uint64_t wanted = 2 * (held.size + added);
  if (wanted <= held.capacity()) return;
  char* larger = Allocate(arena, std::max(wanted, 2 * held.capacity()));
  held.data = static_cast<char*>(std::memcpy(larger, held.data, held.size));
}

uint64_t Append(Arena* arena, void* field, const char* data, uint64_t size,
                const Collection* collection) {
  StateText held = StateText::Load(field);
  if (held.size + size > held.capacity()) [[unlikely]] {
    MakeRoom(*arena, *collection, size, held);
  }
  std::memcpy(held.data + held.size, data, size);
  held.size += size;
  held.Store(field);
  return held.size;
}

}  // namespace

IrValue EmitNewStateText(IrBuilder& ir, IrValue arena, IrText text) {
  return ir.Call("nes_new_state_text", reinterpret_cast<void*>(New), IrType::kPointer,
                 {arena, text.data, text.size});
}

void EmitReplaceStateText(IrBuilder& ir, IrValue arena, IrValue field, IrText text) {
  const auto replace = [&] {
    ir.Call("nes_replace_state_text", reinterpret_cast<void*>(Replace), IrType::kInt64,
            {arena, field, text.data, text.size});
    return IrValues();
  };
  const IrValue stays = ir.Equal(text.data, ir.Load(IrType::kPointer, field));
  ir.If(stays, [] { return IrValues(); }, replace);
}

void EmitAppendToStateText(IrBuilder& ir, IrValue arena, IrValue field, IrText text,
                           IrValue collection) {
  ir.Call("nes_append_to_state_text", reinterpret_cast<void*>(Append), IrType::kInt64,
          {arena, field, text.data, text.size, collection});
}

}  // namespace nes
