// The state is a series of entries, each a 32-bit size and then the bytes of one value.
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>

#include "absl/container/flat_hash_set.h"

#include "nes-functions/aggregate_function.h"
#include "nes-functions/native/native_function.h"

namespace nes {
namespace {

using EntrySize = uint32_t;

std::optional<AggregateSignature> ResolveCountDistinct(absl::Span<const Type> arguments) {
  if (arguments.size() != 1) return std::nullopt;
  return AggregateSignature{.state = {Type::kText}, .result = Type::kUInt64};
}

// The entry is no result of the user's, so the limits on those do not apply.
void ReturnEntry(NativeCall& call, const void* bytes, size_t size) {
  const auto prefix = static_cast<EntrySize>(size);
  char* entry = call.arena->Allocate<char>(sizeof(prefix) + size);
  std::memcpy(entry, &prefix, sizeof(prefix));
  std::memcpy(entry + sizeof(prefix), bytes, size);
  call.result = ToWord(Text{.data = entry, .size = sizeof(prefix) + size});
}

void PackText(NativeCall& call) {
  const auto text = FromWord<Text>(call.arguments[0]);
  ReturnEntry(call, text.data, text.size);
}

// As in GROUP BY, the two zeros are one value, and so are all nans.
void PackFloat(NativeCall& call) {
  double number = FromWord<double>(call.arguments[0]) + 0.0;
  if (std::isnan(number)) number = std::numeric_limits<double>::quiet_NaN();
  ReturnEntry(call, &number, sizeof(number));
}

void PackInteger(NativeCall& call) {
  ReturnEntry(call, call.arguments[0].data(), sizeof(uint64_t));
}

State LiftCountDistinct(ExpressionBuilder& builder, absl::Span<const Value> arguments) {
  const Value value = arguments[0];
  NativeFunction pack{.result = Type::kText, .run = IsFloat(value.type) ? PackFloat : PackInteger};
  if (IsStoredAsText(value.type)) pack.run = PackText;
  const Value counts = builder.Not(builder.IsNull(value));
  return {builder.Guarded(counts, [&] { return builder.Call(pack, {value}); })};
}

// Empty at the end, and if what remains is malformed.
absl::string_view TakeEntry(absl::string_view& entries) {
  EntrySize size = 0;
  if (entries.size() < sizeof(size)) return {};
  std::memcpy(&size, entries.data(), sizeof(size));
  if (size > entries.size() - sizeof(size)) return {};
  const absl::string_view entry = entries.substr(0, sizeof(size) + size);
  entries.remove_prefix(entry.size());
  return entry;
}

size_t DropRepeats(char* bytes, size_t size) {
  absl::flat_hash_set<absl::string_view> seen;
  absl::string_view rest(bytes, size);
  size_t kept = 0;
  for (absl::string_view entry = TakeEntry(rest); !entry.empty(); entry = TakeEntry(rest)) {
    // It moves first, so that the set sees bytes that stay where they are.
    std::memmove(bytes + kept, entry.data(), entry.size());
    if (seen.emplace(bytes + kept, entry.size()).second) kept += entry.size();
  }
  return kept;
}

uint64_t CountDistinct(absl::string_view entries) {
  absl::flat_hash_set<absl::string_view> seen;
  for (absl::string_view entry = TakeEntry(entries); !entry.empty(); entry = TakeEntry(entries)) {
    seen.insert(entry);
  }
  return seen.size();
}

const AggregateRegistration kCountDistinct({
    .name = "COUNT_DISTINCT",
    .resolve = ResolveCountDistinct,
    .takes = "one value",
    .skips_nulls = false,
    .summary = "The number of different values other than NULL, as UINT64. Usually written "
               "`COUNT(DISTINCT x)`. It keeps each of them until the window closes.",
    .lift = LiftCountDistinct,
    .collection = Collection{.compact = DropRepeats},
    .lower = [](ExpressionBuilder& builder,
                const State& state) { return CallNative<CountDistinct>(builder, state); },
});

}  // namespace
}  // namespace nes
