#include "nes-compiler/codegen/combine_code.h"

#include <cstddef>

#include "nes-compiler/codegen/expression_code.h"
#include "nes-compiler/codegen/memory_access.h"
#include "nes-compiler/codegen/text/state_text.h"
#include "nes-compiler/codegen/text/text_code.h"

namespace nes {
namespace {

// Enough rows ahead to hide a cache miss, and few enough to stay in the first-level cache.
constexpr uint64_t kPrefetchDistance = 16;

class Generator {
 public:
  Generator(const Aggregate& aggregate, IrBuilder& ir, KernelData& data, const IrValues& arguments)
      : aggregate_(aggregate),
        layout_(aggregate),
        ir_(ir),
        builder_(ir, data, arguments),
        columns_(arguments[2]),
        hashes_(arguments[3]),
        begin_(arguments[4]),
        end_(arguments[5]),
        slots_(Member(arguments[6], IrType::kPointer, offsetof(GroupTableView, slots))),
        multiplier_(Member(arguments[6], IrType::kInt64, offsetof(GroupTableView, multiplier))),
        shift_(Member(arguments[6], IrType::kInt64, offsetof(GroupTableView, shift))),
        mask_(Member(arguments[6], IrType::kInt64, offsetof(GroupTableView, mask))),
        texts_(Member(arguments[6], IrType::kPointer, offsetof(GroupTableView, texts))) {}

  // Returns the number of new groups.
  IrValue GenerateLoop() {
    return ir_.For(begin_, end_, ir_.Int64(0), [&](IrValue row, IrValue added) {
      PrefetchAhead(row);
      const IrValue hash = HashOf(row);
      const RowValues values = LoadRow(row);
      const auto [slot, found] = Probe(hash, values);
      const auto update = [&] {
        Update(slot, values);
        return IrValues{added};
      };
      const auto insert = [&] {
        Insert(slot, hash, values);
        return IrValues{ir_.Add(added, ir_.Int64(1))};
      };
      return ir_.If(found, update, insert)[0];
    });
  }

 private:
  struct Probed {
    IrValue slot;
    IrValue found;  // Otherwise the slot is free.
  };

  IrValue Member(IrValue object, IrType type, size_t offset) {
    return ir_.Load(type, ir_.Offset(object, offset));
  }

  IrValue HashOf(IrValue row) {
    return ir_.Load(IrType::kInt64, ElementAddress(ir_, hashes_, row, sizeof(uint64_t)));
  }

  IrValue HomeOf(IrValue hash) { return ir_.ShiftRight(ir_.Multiply(hash, multiplier_), shift_); }

  IrValue SlotAt(IrValue position) {
    return ElementAddress(ir_, slots_, position, layout_.slot_size);
  }

  void PrefetchAhead(IrValue row) {
    const IrValue ahead = ir_.Add(row, ir_.Int64(kPrefetchDistance));
    const IrValue within = ir_.Select(ir_.Less(Sign::kUnsigned, ahead, end_), ahead, row);
    ir_.PrefetchForWrite(SlotAt(HomeOf(HashOf(within))));
  }

  RowValues LoadRow(IrValue row) {
    RowValues values;
    for (size_t index = 0; index < layout_.columns.size(); ++index) {
      values.push_back(ColumnAccess{columns_, index, layout_.columns[index]}.Load(builder_, row));
    }
    return values;
  }

  Probed Probe(IrValue hash, const RowValues& values) {
    const IrValues last_round = ir_.Repeat(HomeOf(hash), [&](IrValue position) {
      const IrValue slot = SlotAt(position);
      const IrValue stored_hash = ir_.Load(IrType::kInt64, slot);
      const IrValue found = ir_.If(
          ir_.Equal(stored_hash, hash), [&] { return IrValues{KeysMatch(slot, values)}; },
          [&] { return IrValues{ir_.Integer(IrType::kBit, 0)}; })[0];
      const IrValue stops = ir_.Or(found, ir_.Equal(stored_hash, ir_.Int64(0)));
      const IrValue next = ir_.And(ir_.Add(position, ir_.Int64(1)), mask_);
      return IrValues{ir_.Not(stops), next, slot, found};
    });
    return {.slot = last_round[1], .found = last_round[2]};
  }

  IrValue KeysMatch(IrValue slot, const RowValues& values) {
    Value match = builder_.Boolean(true);
    for (size_t index = 0; index < layout_.key_count; ++index) {
      match = builder_.And(match, AreOneGroup(LoadField(slot, index), values[index]));
    }
    return builder_.PartsOf(match).data;
  }

  // Unlike `=`, this holds for two NULLs and for two NaNs.
  Value AreOneGroup(Value one, Value other) {
    Value same = builder_.Equal(one, other);
    if (IsFloat(one.type)) {
      const Value any_number = builder_.Or(builder_.Equal(one, one), builder_.Equal(other, other));
      same = builder_.Or(same, builder_.Not(any_number));
    }
    const Value one_is_null = builder_.IsNull(one);
    return builder_.And(builder_.Equal(one_is_null, builder_.IsNull(other)),
                        builder_.Or(one_is_null, same));
  }

  void Insert(IrValue slot, IrValue hash, const RowValues& values) {
    ir_.Store(hash, slot);
    for (size_t index = 0; index < values.size(); ++index) {
      const Value value = values[index];
      if (!IsStoredAsText(value.type)) {
        StoreField(slot, index, value);
        continue;
      }
      const IrText text = TextUnlessNull(value);
      const IrValue copy = index < layout_.key_count ? EmitTextCopy(ir_, texts_, text)
                                                     : EmitNewStateText(ir_, texts_, text);
      const IrValue is_null = builder_.PartsOf(value).is_null;
      StoreField(slot, index,
                 builder_.Make(value.type, {.data = copy, .size = text.size, .is_null = is_null}));
    }
  }

  void Update(IrValue slot, const RowValues& values) {
    size_t first = layout_.key_count;
    for (const AggregateCall& call : aggregate_.calls) {
      State held;
      State arriving;
      for (size_t index = first; index < first + call.state.size(); ++index) {
        held.push_back(LoadField(slot, index));
        arriving.push_back(values[index]);
      }
      const std::optional<Collection>& collection = call.function->collection;
      const State combined = collection ? held : call.function->combine(builder_, held, arriving);
      for (size_t part = 0; part < combined.size(); ++part) {
        Value next = combined[part];
        if (call.state[part].nullable) next = SkipNulls(held[part], arriving[part], next);
        const IrValue address = AddressOf(slot, first + part);
        if (collection && part == 0) {
          EmitAppendToStateText(ir_, texts_, address, TextUnlessNull(arriving[part]),
                                PointerTo(*collection));
        } else if (IsStoredAsText(next.type)) {
          EmitReplaceStateText(ir_, texts_, address, TextUnlessNull(next));
        } else {
          StoreValue(builder_, next, address);
        }
        StoreNullMark(slot, first + part, next);
      }
      first += call.state.size();
    }
  }

  Value SkipNulls(Value held, Value arriving, Value combined) {
    return builder_.Select(builder_.IsNull(arriving), held,
                           builder_.Select(builder_.IsNull(held), arriving, combined));
  }

  // Empty for NULL, whatever lies under it.
  IrText TextUnlessNull(Value value) {
    const IrParts parts = builder_.PartsOf(value);
    if (!parts.is_null) return {.data = parts.data, .size = parts.size};
    return {.data = parts.data, .size = ir_.Select(parts.is_null, ir_.Int64(0), parts.size)};
  }

  // As a parameter, since code is shared between queries with different functions.
  IrValue PointerTo(const Collection& collection) {
    const auto address = reinterpret_cast<intptr_t>(&collection);
    return builder_.PartsOf(builder_.Parameter(Constant::Integer(Type::kInt64, address))).data;
  }

  IrValue AddressOf(IrValue slot, size_t index) {
    return ir_.Offset(slot, layout_.fields[index].offset);
  }

  Value LoadField(IrValue slot, size_t index) {
    const GroupLayout::Field field = layout_.fields[index];
    const Column& column = layout_.columns[index];
    const Value value = LoadValue(builder_, column.type, AddressOf(slot, index));
    if (!column.nullable) return value;
    return builder_.WithNull(
        value, LoadValue(builder_, Type::kBoolean, ir_.Offset(slot, field.null_offset)));
  }

  void StoreField(IrValue slot, size_t index, Value value) {
    StoreValue(builder_, value, AddressOf(slot, index));
    StoreNullMark(slot, index, value);
  }

  void StoreNullMark(IrValue slot, size_t index, Value value) {
    if (!layout_.columns[index].nullable) return;
    StoreValue(builder_, builder_.IsNull(value),
               ir_.Offset(slot, layout_.fields[index].null_offset));
  }

  const Aggregate& aggregate_;
  const GroupLayout layout_;
  IrBuilder& ir_;
  KernelBuilder builder_;
  IrValue columns_;
  IrValue hashes_;
  IrValue begin_;
  IrValue end_;
  IrValue slots_;
  IrValue multiplier_;
  IrValue shift_;
  IrValue mask_;
  IrValue texts_;
};

}  // namespace

void GenerateCombine(const Aggregate& aggregate, IrBuilder& ir, KernelData& data) {
  using enum IrType;
  ir.Function(kCombineFunction, {kPointer, kPointer, kPointer, kPointer, kInt64, kInt64, kPointer},
              [&](const IrValues& arguments) {
                return Generator(aggregate, ir, data, arguments).GenerateLoop();
              });
}

}  // namespace nes
