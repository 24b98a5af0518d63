// The aggregates whose states hold text, with more rows and stranger states than SQL cases have.
#include <cmath>
#include <string>

#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"

#include "nes-compiler/compiler.h"
#include "nes-operators/group_table.h"

namespace nes {
namespace {

// One group of one aggregate over a column of `type`.
class OneGroup {
 public:
  OneGroup(absl::string_view function, Type type)
      : aggregate_{.calls = {AggregateCall::Make(function, {{.name = {"x"}, .type = type}}, {"y"})
                                 .value()}},
        layout_(aggregate_),
        combiner_(CompileCombiner(aggregate_, cache_).value()),
        table_(layout_, *combiner_, pool_, 1) {}

  void Combine(absl::string_view state) {
    const Arena::Scope scope(arena_);
    const Batch batch = AllocateBatch(layout_.columns, 1, arena_);
    batch.columns[0].As<Text>()[0] = arena_.Copy(state);
    uint64_t hash = 1;
    ASSERT_TRUE(table_.Add({.batch = batch, .hashes = &hash}, 0, 1).ok());
  }

  // Valid until the next Combine.
  Text State() {
    Text state;
    const auto take = [&](const GroupTable::Groups& groups) {
      state = groups.batch.columns[0].As<Text>()[0];
      return absl::OkStatus();
    };
    EXPECT_TRUE(table_.Scan(arena_, take).ok());
    return state;
  }

  template <typename Stored>
  Stored Result() {
    const Schema states = aggregate_.ClosedSchema();
    const Batch batch = AllocateBatch(states, 1, arena_);
    batch.columns.back().As<Text>()[0] = State();
    Rows rows = Rows::Of(batch, arena_);
    const auto lower = CompileTransform(states, {MapLower(aggregate_)}, cache_).value();
    return lower->Apply(rows, arena_).value().columns.back().As<Stored>()[0];
  }

 private:
  Arena arena_;
  CodeCache cache_;
  Aggregate aggregate_;
  GroupLayout layout_;
  std::unique_ptr<const Combiner> combiner_;
  PagePool pool_;
  GroupTable table_;
};

std::string EntryOf(const std::string& value) {
  return std::string{static_cast<char>(value.size()), 0, 0, 0} + value;
}

TEST(StateText, OfCountDistinctFollowsTheDistinctValues) {
  OneGroup group("COUNT_DISTINCT", Type::kText);
  for (int row = 0; row < 100'000; ++row) group.Combine(EntryOf(absl::StrCat(row * 7 % 100)));
  EXPECT_LT(group.State().size, 4 * 100 * EntryOf("99").size());
  EXPECT_EQ(group.Result<uint64_t>(), 100);
}

TEST(StateText, OfMedianKeepsEveryValueAndIsNotChangedByLowering) {
  OneGroup group("MEDIAN", Type::kFloat64);
  for (int row = 0; row < 10'000; ++row) {
    const double value = row * 7 % 10'000;
    group.Combine({reinterpret_cast<const char*>(&value), sizeof(value)});
  }
  const std::string before(group.State().view());
  EXPECT_EQ(group.Result<double>(), 4999.5);
  EXPECT_EQ(group.State().view(), before);
}

TEST(StateText, OfMaximumIsReplacedInPlace) {
  OneGroup group("MAX", Type::kText);
  group.Combine("a rather long start");
  const char* place = group.State().data;
  group.Combine("b");
  group.Combine("c, a bit longer");
  EXPECT_EQ(static_cast<const void*>(group.State().data), place);
  group.Combine("d, which is longer than any before");
  EXPECT_EQ(group.State().view(), "d, which is longer than any before");
}

TEST(StateText, MayBeMalformed) {
  OneGroup distinct("COUNT_DISTINCT", Type::kText);
  distinct.Combine(EntryOf("sound"));
  for (int row = 0; row < 1000; ++row) distinct.Combine("\xFF\xFF\xFF");
  EXPECT_EQ(distinct.Result<uint64_t>(), 1);
  OneGroup median("MEDIAN", Type::kFloat64);
  median.Combine("short");
  EXPECT_TRUE(std::isnan(median.Result<double>()));
}

}  // namespace
}  // namespace nes
