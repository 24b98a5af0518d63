"""The folders depend on each other in one direction, the one that docs/architecture.md gives."""

import re
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
GUIDE = (ROOT / "docs/architecture.md").read_text()
ROWS = re.findall(r"^\| `([a-z-]+)/` \|.*\| (.*) \|$", GUIDE, re.MULTILINE)
FOLDERS = [folder for folder, _ in ROWS]

# Slow to compile, or a part that should stay replaceable.
CONFINED = {"mlir": "nes-compiler/backend/", "llvm": "nes-compiler/backend/"}


def list_includes():
    for folder in FOLDERS:
        for path in (ROOT / folder).rglob("*"):
            if path.suffix in (".cc", ".h"):
                for included in re.findall(r'^#include ["<]([^/\n]+)/', path.read_text(), re.M):
                    yield path.relative_to(ROOT), included


class FolderTest(unittest.TestCase):
    def test_the_guide_has_each_folder_in_the_order_of_the_build(self):
        built = re.findall(r"add_subdirectory\((.*)\)", (ROOT / "CMakeLists.txt").read_text())
        self.assertEqual(FOLDERS, built[: built.index("nebuli") + 1])
        self.assertLessEqual({path.name for path in ROOT.glob("nes-*")}, set(FOLDERS))

    def test_the_files_to_start_with_exist(self):
        for folder, start in ROWS:
            if start.startswith("`"):
                self.assertTrue((ROOT / folder / start.strip("`")).is_file(), start)

    def test_no_folder_includes_a_later_one(self):
        order = [*FOLDERS, "tests", "benchmarks", "examples"]
        uses = [(path, included) for path, included in list_includes() if included in order]
        self.assertGreater(len(uses), 1000)
        backwards = [use for use in uses if order.index(use[1]) > order.index(use[0].parts[0])]
        self.assertEqual(backwards, [])

    def test_the_compilers_libraries_stay_in_its_backend(self):
        uses = [(path, included) for path, included in list_includes() if included in CONFINED]
        self.assertTrue(uses)
        self.assertEqual([use for use in uses if not str(use[0]).startswith(CONFINED[use[1]])], [])
