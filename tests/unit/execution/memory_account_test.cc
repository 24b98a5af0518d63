#include "nes-common/data/memory_account.h"

#include <string>
#include <vector>

#include "gmock/gmock.h"

#include "nes-common/data/arena.h"

namespace nes {
namespace {

class MemoryAccountTest : public testing::Test {
 protected:
  std::shared_ptr<MemoryAccount> Open(const std::string& name) {
    return std::make_shared<MemoryAccount>(
        budget, [this, name](const absl::Status& /*reason*/) { evicted.push_back(name); });
  }

  static MemoryCharge Charge(MemoryAccount& account, size_t bytes) {
    const MemoryAccount::Scope scope(account);
    return MemoryCharge(bytes);
  }

  std::shared_ptr<MemoryBudget> budget = std::make_shared<MemoryBudget>(100);
  std::vector<std::string> evicted;
};

TEST_F(MemoryAccountTest, AChargeStaysWithItsAccountUntilItEnds) {
  const auto one = Open("one");
  const auto other = Open("other");
  MemoryCharge charge = Charge(*one, 10);
  const MemoryAccount::Scope scope(*other);
  charge.Add(5);
  Arena scratch = Arena::ForScratch();
  scratch.Allocate<char>(1);
  EXPECT_EQ(one->bytes(), 15);
  EXPECT_EQ(other->bytes(), 0);
  charge = MemoryCharge();
  EXPECT_EQ(one->bytes(), 0);
}

TEST_F(MemoryAccountTest, TheLargestIsEvictedAndNoOtherForItsSake) {
  const auto large = Open("large");
  const auto small = Open("small");
  const MemoryCharge much = Charge(*large, 80);
  const MemoryCharge little = Charge(*small, 10);
  const MemoryAccount::Scope scope(*small);
  EXPECT_TRUE(MemoryAccount::MakeRoomFor(10).ok());
  EXPECT_THAT(evicted, testing::IsEmpty());
  EXPECT_TRUE(MemoryAccount::MakeRoomFor(20).ok());
  EXPECT_TRUE(MemoryAccount::MakeRoomFor(20).ok());
  EXPECT_THAT(evicted, testing::ElementsAre("large"));
  EXPECT_FALSE(MemoryAccount::MakeRoomFor(91).ok());
  EXPECT_THAT(evicted, testing::ElementsAre("large", "small"));
}

}  // namespace
}  // namespace nes
