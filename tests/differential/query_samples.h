// Random window and join queries, each with one that makes SQLite give the same rows.
#pragma once

#include <random>
#include <string>

namespace nes::test {

// Our sources `a` and `b` have the columns ts, k, v and s, any of which may be NULL. SQLite's
// tables also have `pos`, the place of a row in its source, and it has `numbers(n)`, which counts
// from 0. Times are below kSampleTimes, and v lies between -20 and 20.
inline constexpr int kSampleTimes = 200;

struct QuerySample {
  std::string ours;
  std::string theirs;
};

QuerySample SampleQuery(std::mt19937_64& random);

}  // namespace nes::test
