// The hash tables of aggregates and joins, by the number of keys. Items are rows.
#include <algorithm>
#include <random>
#include <vector>

#include "benchmark/benchmark.h"

#include "nes-common/status.h"
#include "nes-compiler/compiler.h"
#include "nes-operators/group_table.h"
#include "nes-operators/join/row_index.h"

namespace nes {
namespace {

constexpr size_t kRows = size_t{1} << 22;
constexpr size_t kBatchRows = 4096;

// COUNT(*) by one integer. Its states are (start, key, count).
Aggregate CountingByKey() {
  return {.window = {.size = 10, .time_type = Type::kUInt64},
          .keys = {{.name = {"key"}, .type = Type::kUInt64}},
          .calls = {AggregateCall::Make("COUNT", {}, {"n"}).value()}};
}

void CountByKey(benchmark::State& state) {
  std::mt19937_64 random(1);
  std::vector<uint64_t> keys(kRows);
  std::ranges::generate(keys, [&] { return random() % state.range(); });
  std::vector<uint64_t> ones(kBatchRows, 1);
  CodeCache code;
  const GroupTableFactory tables(CountingByKey(), CompileCombiner(CountingByKey(), code).value());
  Arena arena;
  while (state.KeepRunningBatch(kRows)) {
    const std::unique_ptr<GroupTable> table = tables.Make(/*expected_groups=*/0);
    for (size_t first = 0; first < kRows; first += kBatchRows) {
      const Arena::Scope scope(arena);
      const Batch states = AllocateColumnList(3, kBatchRows, arena);
      states.columns[1] = {.values = &keys[first]};
      states.columns[2] = {.values = ones.data()};
      NES_CHECK(table->Add(tables.GroupsOf(states, arena), 0, kBatchRows).ok());
    }
  }
  state.SetItemsProcessed(state.iterations());
}
BENCHMARK(CountByKey)->RangeMultiplier(100)->Range(100, 1'000'000);

void IndexJoinSide(benchmark::State& state) {
  std::mt19937_64 random(2);
  std::vector<uint64_t> hashes(state.range());
  std::ranges::generate(hashes, [&] { return random() | 1; });
  while (state.KeepRunningBatch(state.range())) {
    benchmark::DoNotOptimize(RowIndex(hashes).largest_bucket());
  }
  state.SetItemsProcessed(state.iterations());
}
BENCHMARK(IndexJoinSide)->RangeMultiplier(100)->Range(100, 1'000'000);

void CompileAggregate(benchmark::State& state) {
  while (state.KeepRunning()) {
    CodeCache code;
    NES_CHECK(CompileCombiner(CountingByKey(), code).ok());
  }
}
BENCHMARK(CompileAggregate)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace nes
