// Each folder of tests/stored is a run that was killed, in one stored format. Never change one.
#include <filesystem>

#include "gmock/gmock.h"

#include "tests/support/process.h"

namespace nes::test {
namespace {

namespace filesystem = std::filesystem;

void ExpectItResumes(const filesystem::path& sample) {
  const Folder resumed;
  const Folder whole;
  filesystem::copy(sample, resumed.path(), filesystem::copy_options::recursive);
  filesystem::copy(sample, whole.path(), filesystem::copy_options::recursive);
  ASSERT_EQ(RunToEnd(whole, {"nebuli", "run", "script.sql"}).status, 0);
  // A run that began anew would replace this.
  std::string marked = resumed.Read("rows.out");
  marked[0] = '#';
  resumed.Write("rows.out", marked);

  const Outcome outcome = RunToEnd(resumed, {"nebuli", "run", "script.sql", "--data-dir", "data"});
  ASSERT_EQ(outcome.status, 0) << outcome.errors;
  EXPECT_EQ(resumed.Read("rows.out"), "#" + whole.Read("rows.out").substr(1));
  for (const auto& entry : filesystem::directory_iterator(whole.path())) {
    if (entry.path().extension() != ".csv") continue;
    const std::string name = entry.path().filename();
    EXPECT_GT(Lines(whole.Read(name)).size(), 1) << name;
    EXPECT_EQ(SortedLines(resumed.Read(name)), SortedLines(whole.Read(name))) << name;
  }
}

TEST(StoredFormats, EachSampleResumes) {
  int samples = 0;
  for (const auto& entry : filesystem::directory_iterator("tests/stored")) {
    if (!entry.is_directory()) continue;
    SCOPED_TRACE(entry.path());
    ExpectItResumes(entry.path());
    ++samples;
  }
  EXPECT_GT(samples, 0);
}

}  // namespace
}  // namespace nes::test
