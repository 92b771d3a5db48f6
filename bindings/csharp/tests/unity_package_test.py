"""unity_package_test.py FOLDER TANKS VERSION: tests what build_programs.py made, and the manual.

TANKS is the C++ player, and VERSION the project's.
"""

import json
import re
import subprocess
import sys
import tarfile
import tempfile
import textwrap
import unittest
from pathlib import Path

from build_programs import build_package
from pack import BINDING, EXAMPLE, ROOT
from toolchain import RUNTIMES, Toolchain, sources_in

FOLDER, TANKS, VERSION = Path(sys.argv[1]), sys.argv[2], sys.argv[3]
MANUAL = (ROOT / "docs/csharp.md").read_text()
SAMPLES: list[str] = re.findall(r"^```csharp\n(.*?)^```", MANUAL, re.MULTILINE | re.DOTALL)
PROGRAMS = [sample for sample in SAMPLES if "using Retcon;" in sample]


def run(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


class Unpacked(unittest.TestCase):
    outside: Path
    package: Path
    assembly: Path
    toolchain: Toolchain

    @classmethod
    def setUpClass(cls) -> None:
        cls.outside = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        with tarfile.open(FOLDER / f"org.retcon.netcode-{VERSION}.tgz") as tar:
            tar.extractall(cls.outside)
        cls.package = cls.outside / "package"
        cls.toolchain = Toolchain(FOLDER / "sdk")
        cls.enterClassContext(cls.toolchain.one_compiler())
        cls.assembly = build_package(cls.toolchain, "dotnet", cls.package, cls.outside)

    def test_the_manuals_programs_run(self) -> None:
        self.assertTrue(PROGRAMS)
        for text in PROGRAMS:
            source, program = self.outside / "Manual.cs", self.outside / "manual.exe"
            source.write_text(text)
            self.toolchain.compile("dotnet", program, [source], [f"-r:{self.assembly}"])
            self.toolchain.write_launcher("dotnet", program)
            self.assertIn(f"```text\n{run(self.outside / 'manual')}```", MANUAL)

    def test_the_sample_compiles_and_its_game_plays(self) -> None:
        [sample] = json.loads((self.package / "package.json").read_text())["samples"]
        sources = sources_in(self.package / sample["path"])
        sources += [BINDING / "tests/UnityStandIn.cs", EXAMPLE / "Crew.cs", EXAMPLE / "Program.cs"]
        program = self.outside / "tanks.exe"
        self.toolchain.compile("dotnet", program, sources, [f"-r:{self.assembly}"])
        self.toolchain.write_launcher("dotnet", program)
        self.assertEqual(run(self.outside / "tanks"), run(TANKS))

    def test_each_asset_has_an_id_of_its_own(self) -> None:
        runtime = self.package / "Runtime"
        assets = [self.package / "package.json", runtime, *runtime.rglob("*")]
        assets += (self.package / "Samples~/Tanks").iterdir()
        metas = [Path(f"{asset}.meta").read_text() for asset in assets if asset.suffix != ".meta"]
        ids = {guid for meta in metas for guid in re.findall(r"guid: ([0-9a-f]{32})\n", meta)}
        self.assertEqual(len(ids), len(metas))

    def test_the_manifest_and_the_assembly_definition_fit_the_source(self) -> None:
        self.assertEqual(json.loads((self.package / "package.json").read_text())["unity"], "2021.3")
        definition = json.loads((self.package / "Runtime/Retcon.Runtime.asmdef").read_text())
        self.assertEqual(definition["name"], self.assembly.stem)
        self.assertTrue(definition["allowUnsafeCode"])


class Example(unittest.TestCase):
    def test_it_prints_what_the_cpp_player_does(self) -> None:
        for mode, players in (("server", "4"), ("peers", "4"), ("server", "1")):
            flags = ["--mode", mode, "--players", players]
            expected = run(TANKS, *flags)
            for runtime in RUNTIMES:
                with self.subTest(runtime=runtime, flags=flags):
                    self.assertEqual(run(FOLDER / runtime / "tanks", *flags), expected)

    def test_a_bad_flag_is_named(self) -> None:
        for flags, part in (
            (["--colour", "red"], "--colour"),
            (["--ticks"], "--ticks"),
            (["--players", "many"], "many"),
            (["--players", "0"], "players"),
        ):
            ran = subprocess.run([FOLDER / "mono/tanks", *flags], capture_output=True, text=True)
            self.assertEqual(ran.returncode, 2)
            self.assertIn(part, ran.stderr)

    def test_the_manual_quotes_it(self) -> None:
        example = "".join(source.read_text() for source in sources_in(EXAMPLE))
        quotes = [sample for sample in SAMPLES if sample not in PROGRAMS]
        self.assertTrue(quotes)
        for quote in quotes:
            indented = [textwrap.indent(quote, " " * depth) for depth in range(0, 10, 2)]
            self.assertTrue(any(text in example for text in indented), quote)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
