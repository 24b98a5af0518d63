#include "nes-common/file/file_root.h"

#include <fcntl.h>

#include "gtest/gtest.h"

#include "tests/support/folder.h"
#include "tests/support/status_assertions.h"

namespace nes {
namespace {

TEST(FileRoot, OpensWhatIsInsideAndNothingElse) {
  const test::Folder folder;
  const std::filesystem::path& top = folder.path();
  folder.Write("root/inner/data", "");
  folder.Write("root-sibling/data", "");
  std::filesystem::create_symlink("inner/data", top / "root/alias");
  std::filesystem::create_directory_symlink("../root-sibling", top / "root/door");
  std::filesystem::create_symlink("../planted", top / "root/dangling");
  ASSERT_OK_AND_ASSIGN(const FileRoot root, FileRoot::ConfinedTo(top / "root"));

  for (const std::string& path : std::vector<std::string>{
           "inner/data", "inner/../inner/data", "alias", top / "root/inner/data", "new"}) {
    EXPECT_EQ(root.Open(path, O_WRONLY | O_CREAT).status(), absl::OkStatus()) << path;
  }
  for (const std::string& path : std::vector<std::string>{
           "../root-sibling/data", top / "root-sibling/data", "door/data", "door/new",
           "missing/../door/data", "dangling", std::string("new\0/../..", 10)}) {
    EXPECT_FALSE(root.Open(path, O_WRONLY | O_CREAT).ok()) << path;
  }
  EXPECT_FALSE(std::filesystem::exists(top / "planted"));
}

}  // namespace
}  // namespace nes
