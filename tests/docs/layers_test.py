import subprocess
import tempfile
import unittest
from pathlib import Path

CHECK = Path(__file__).parents[2] / "scripts/check-layers"


def check(path, include):
    with tempfile.TemporaryDirectory() as root:
        file = Path(root, path)
        file.parent.mkdir(parents=True)
        file.write_text(f"#include {include}\n")
        return subprocess.run([CHECK, root], capture_output=True, text=True)


class Layers(unittest.TestCase):
    def test_an_earlier_layer_is_allowed(self):
        self.assertEqual(check("src/link/a.cpp", '"wire/bits.hpp"').returncode, 0)

    def test_each_fault_is_named(self):
        for path, include, message in [
            ("src/wire/a.cpp", '"link/link.hpp"', "wire may not use link/link.hpp"),
            ("src/abi/a.cpp", '"retcon/match.hpp"', "abi may not use retcon/match.hpp"),
            ("src/link/a.hpp", "<chrono>", "the core may not use <chrono>"),
            ("src/extra/a.cpp", "<array>", "extra is not a layer"),
            ("tools/a.cpp", '"match/match.hpp"', "private to the core"),
        ]:
            result = check(path, include)
            self.assertEqual(result.returncode, 1)
            self.assertIn(message, result.stdout)
