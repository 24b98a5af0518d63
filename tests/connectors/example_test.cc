#include <filesystem>

#include "gmock/gmock.h"

#include "tests/support/process.h"

namespace nes::test {
namespace {

using testing::HasSubstr;

TEST(ExampleTest, ReadingsGoFromMqttThroughLimitsToPostgresqlAndAnAlarmTopic) {
  const Outcome outcome = RunToEnd(
      Folder(), {std::filesystem::absolute("examples/boilers/run"), ProgramFolder() / "nebuli"});
  ASSERT_EQ(outcome.status, 0) << outcome.errors;
  EXPECT_THAT(
      outcome.output,
      HasSubstr(
          R"(alarms/east {"start":"2026-03-02T10:02:00Z","boiler":"east","hottest":97.0,"excess":7.0})"));
  EXPECT_THAT(outcome.output,
              HasSubstr("2026-03-02 10:00:00+00 | east   |        6 |      85 |     -5\n"));
  EXPECT_THAT(outcome.output, HasSubstr("(6 rows)"));
}

}  // namespace
}  // namespace nes::test
