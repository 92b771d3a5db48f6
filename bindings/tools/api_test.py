"""Changes a copy of the Python package, to see which changes api.py takes for breaks."""

import json
import shutil
import tempfile
import unittest
from pathlib import Path

from api import BINDINGS, ROOT, hold
from docstrings import GLOSSARY
from python_surface import surface

PACKAGE = BINDINGS / "python/src/retcon"


class Changes(unittest.TestCase):
    def setUp(self) -> None:
        self.root = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.package = self.root / "bindings/python/retcon"
        shutil.copytree(PACKAGE, self.package)
        shutil.copy(BINDINGS / "python/api.txt", self.package.parent)
        shutil.copytree(ROOT / "docs/reference", self.root / "docs/reference")

    def change(self, file: str, old: str, new: str) -> None:
        text = (self.package / file).read_text()
        self.assertIn(old, text)
        (self.package / file).write_text(text.replace(old, new))

    def faults(self, record: bool = False) -> str:
        return "\n".join(hold("python", surface(self.package), self.root, record))

    def test_a_removal_or_a_change_is_a_break_and_cannot_be_recorded(self) -> None:
        self.change("_match.py", "def leave(", "def _leave(")
        self.change(
            "_match.py", "def seek(self, tick: int)", "def seek(self, tick: int, *, a: int)"
        )
        self.change("_options.py", "tick_rate: int = 60", "tick_rate: int = 30")
        self.change("_secure.py", "    machine: int\n", "    machine: int\n    needed: int\n")
        faults = self.faults(record=True).splitlines()
        self.assertEqual(len(faults), 4)
        for fault, name in zip(faults, ["leave", "seek", "tick_rate", "Claims"], strict=True):
            self.assertRegex(fault, f"^a break.*{name}")

    def test_an_addition_passes_once_it_is_recorded(self) -> None:
        self.change("_match.py", "tick: int) -> None", "tick: int, *, a: int = 0) -> None")
        self.change("_stats.py", "    host: int\n", "    host: int\n    more: int\n")
        self.assertRegex(self.faults(), "(?s)^not recorded: .*seek.*not recorded: .*more")
        self.assertEqual(self.faults(record=True) + self.faults(), "")

    def test_a_new_comment_makes_the_reference_stale(self) -> None:
        self.change("_match.py", '"""What to draw."""', '"""What to paint."""')
        self.assertRegex(self.faults(), "^docs/reference/python.md is stale")


class Glossary(unittest.TestCase):
    def test_it_speaks_only_of_what_the_c_api_has(self) -> None:
        abi = json.loads((BINDINGS / "abi.json").read_text())
        for name, entry in GLOSSARY.items():
            self.assertIn(f"retcon_{name}", abi["structs"] | abi["typedefs"])
            members = [member for member, _ in abi["structs"].get(f"retcon_{name}", [])]
            for word in entry.keys() - {"", *members}:
                ending = f"_{word.upper()}"
                self.assertTrue(any(each.endswith(ending) for each in abi["constants"]), word)


if __name__ == "__main__":
    unittest.main()
