#include "nebuli/feedback/progress.h"

#include "gtest/gtest.h"

namespace nes {
namespace {

TEST(Progress, GivesAShareOnlyOfAKnownSize) {
  proto::QueryStatus total;
  total.set_rows_in(1'234'567);
  total.set_rows_out(310);
  EXPECT_EQ(DescribeProgress(total, 85'000, absl::Seconds(63)),
            "1.2M rows in, 310 out, 85.0k rows/s, 1:03");
  total.set_bytes_read(999);
  total.set_bytes_total(1000);
  EXPECT_EQ(DescribeProgress(total, 0, absl::Seconds(1)),
            "99%  1.2M rows in, 310 out, 0 rows/s, 0:01");
}

}  // namespace
}  // namespace nes
