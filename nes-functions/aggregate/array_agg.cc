// The state is a series of entries, each a header, a key that orders the rows, and the bytes of one
// value. Its second part is always empty, and only tells the result's type.
#include <algorithm>
#include <cstdint>
#include <cstring>
#include <optional>
#include <vector>

#include "nes-common/data/type_dispatch.h"
#include "nes-functions/aggregate_function.h"
#include "nes-functions/nested/array_call.h"
#include "nes-functions/nested/element_order.h"
#include "nes-functions/scalar/order_key.h"

namespace nes {
namespace {

enum class Kind : uint8_t {
  kValue,
  kNull,
  kOverflow,  // Stands for more values than an array can hold.
};

struct Header {
  Kind kind = Kind::kValue;
  uint8_t padding = 0;  // Spelled out, since these bytes are sent to other workers.
  uint16_t key_size = 0;
  uint32_t value_size = 0;
};

struct Entry {
  Kind kind;
  absl::string_view key;
  absl::string_view value;
};

std::optional<AggregateSignature> ResolveArrayAgg(absl::Span<const Type> arguments) {
  if (arguments.size() != 3 || IsArray(arguments[0])) return std::nullopt;
  const Type result = ArrayOf(arguments[0]);
  return AggregateSignature{.state = {Type::kText, result}, .result = result};
}

void ReturnEntry(const Entry& entry, NativeCall& call) {
  const Header header{.kind = entry.kind,
                      .key_size = static_cast<uint16_t>(entry.key.size()),
                      .value_size = static_cast<uint32_t>(entry.value.size())};
  const size_t size = sizeof(header) + entry.key.size() + entry.value.size();
  char* bytes = call.arena->Allocate<char>(size);
  std::memcpy(bytes, &header, sizeof(header));
  std::ranges::copy(entry.value, std::ranges::copy(entry.key, bytes + sizeof(header)).out);
  call.result = ToWord(Text{.data = bytes, .size = size});
}

// Its arguments are the value, its NULL mark and the key.
template <typename Stored>
void PackEntry(NativeCall& call) {
  const bool is_null = FromWord<bool>(call.arguments[1]);
  const Stored value = is_null ? Stored() : FromWord<Stored>(call.arguments[0]);
  Entry entry{.kind = is_null ? Kind::kNull : Kind::kValue,
              .key = FromWord<Text>(call.arguments[2]).view()};
  if constexpr (std::is_same_v<Stored, Text>) {
    entry.value = value.view();
  } else {
    entry.value = {reinterpret_cast<const char*>(&value), sizeof(value)};
  }
  ReturnEntry(entry, call);
}

State LiftArrayAgg(ExpressionBuilder& builder, absl::Span<const Value> arguments) {
  const Value value = arguments[0];
  NativeFunction pack{.result = Type::kText};
  DispatchOnStorage(value.type, [&]<typename Stored>() { pack.run = PackEntry<Stored>; });
  const Value key = EmitOrderKey(builder, arguments.subspan(1));
  return {builder.Call(pack, {value, builder.IsNull(value), key}),
          builder.Literal({.type = ArrayOf(value.type)})};
}

// Nothing at the end, and if what remains is malformed.
std::optional<Entry> TakeEntry(absl::string_view& entries) {
  Header header;
  if (entries.size() < sizeof(header)) return std::nullopt;
  std::memcpy(&header, entries.data(), sizeof(header));
  const size_t value_start = sizeof(header) + header.key_size;
  if (value_start + header.value_size > entries.size()) return std::nullopt;
  const Entry entry{.kind = header.kind,
                    .key = entries.substr(sizeof(header), header.key_size),
                    .value = entries.substr(value_start, header.value_size)};
  entries.remove_prefix(value_start + header.value_size);
  return entry;
}

bool Overflows(absl::string_view entries) {
  size_t least_size = 0;
  while (const std::optional<Entry> entry = TakeEntry(entries)) {
    least_size += std::max<size_t>(entry->value.size(), 1);
    if (entry->kind == Kind::kOverflow || least_size > kLongestText) return true;
  }
  return false;
}

// Once the result is bound to fail, the state need not grow.
size_t DropIfOverflowing(char* bytes, size_t size) {
  if (!Overflows({bytes, size})) return size;
  const Header overflow{.kind = Kind::kOverflow};
  std::memcpy(bytes, &overflow, sizeof(overflow));
  return sizeof(overflow);
}

template <typename Stored>
Stored ValueOf(const Entry& entry) {
  if constexpr (std::is_same_v<Stored, Text>) {
    return {.data = entry.value.data(), .size = entry.value.size()};
  } else {
    Stored value{};
    std::memcpy(&value, entry.value.data(), std::min(entry.value.size(), sizeof(value)));
    return value;
  }
}

// As for FIRST and LAST, the value breaks ties, so that the order of arrival never matters.
template <typename Stored>
bool Precedes(const Entry& one, const Entry& other) {
  if (one.key != other.key) return one.key < other.key;
  if (one.kind != other.kind) return one.kind < other.kind;
  return ElementPrecedes(ValueOf<Stored>(one), ValueOf<Stored>(other));
}

template <typename Stored>
void AppendInOrder(absl::string_view state, ArrayBuilder& array) {
  std::vector<Entry> entries;
  while (const std::optional<Entry> entry = TakeEntry(state)) entries.push_back(*entry);
  std::ranges::sort(entries, Precedes<Stored>);
  for (const Entry& entry : entries) {
    if (entry.kind == Kind::kNull) {
      array.AppendNull();
    } else {
      array.Append(ValueOf<Stored>(entry));
    }
  }
}

void Collect(Type element_type, NativeCall& call) {
  const absl::string_view state = FromWord<Text>(call.arguments[0]).view();
  call.is_null = state.empty();
  if (!Overflows(state)) {
    ArrayBuilder array(element_type);
    DispatchOnStorage(element_type,
                      [&]<typename Stored>() { AppendInOrder<Stored>(state, array); });
    if (array.packed_size() <= kLongestText) return ReturnArray(array, call);
  }
  call.status = InvalidInput(
      "ARRAY_AGG would make an array of more than %d MiB. Use a shorter window, or more keys.",
      kLongestText >> 20);
}

Value LowerArrayAgg(ExpressionBuilder& builder, const State& state) {
  const Type type = state[1].type;
  const auto run = [type](NativeCall& call) {
    Collect(ElementOf(type), call);
  };
  return builder.Call(NativeFunction{.result = type, .may_return_null = true, .run = run},
                      {state[0]});
}

const AggregateRegistration kArrayAgg({
    .name = "ARRAY_AGG",
    .resolve = ResolveArrayAgg,
    .takes = "one value that is no array (TO_JSON makes an element for a JSON[] of one)",
    .skips_nulls = false,
    .lowers_to_null = true,
    .is_ordered = true,
    .summary = "All values, with those that are NULL, as an array in the order of event time. It "
               "may take 16 MiB.",
    .lift = LiftArrayAgg,
    .collection = Collection{.compact = DropIfOverflowing},
    .lower = LowerArrayAgg,
});

}  // namespace
}  // namespace nes
