#pragma once

#include <string>
#include <thread>
#include <vector>

#include "absl/time/time.h"

#include "nebuli/client.h"

namespace nes {

// While it lives, and from its second second on, keeps a line on the terminal that says how far
// some queries are. Even if standard error is no terminal, it warns of peers that they cannot
// reach, and of the first faults in live input.
class ProgressLine {
 public:
  ProgressLine(const Client& client, const std::vector<std::string>& queries);

 private:
  std::jthread thread_;
};

// "42%  1.2M rows in, 310 out, 850.0k rows/s, 0:03". `total` is the sum of the queries' figures.
std::string DescribeProgress(const proto::QueryStatus& total, double rows_per_second,
                             absl::Duration elapsed);

}  // namespace nes
