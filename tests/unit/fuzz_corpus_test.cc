#include <filesystem>

#include "gtest/gtest.h"

#include "tests/fuzz/targets.h"
#include "tests/support/folder.h"

namespace nes::test {
namespace {

// A target checks its own properties, and ends the process if one is broken.
TEST(FuzzCorpus, BreaksNoTarget) {
  for (const auto& [name, target] : FuzzTargets()) {
    size_t inputs = 0;
    for (const auto& entry : std::filesystem::directory_iterator("tests/fuzz/corpus/" + name)) {
      SCOPED_TRACE(entry.path());
      target(ReadFile(entry.path()));
      ++inputs;
    }
    EXPECT_GT(inputs, 0) << name;
  }
}

}  // namespace
}  // namespace nes::test
