"""The wheel as a user gets it: in a fresh environment outside the checkout, with the manual."""

import json
import os
import re
import shutil
import socket
import subprocess
import tempfile
import textwrap
import unittest
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
EXAMPLE = ROOT / "examples/tanks/python"
DIST = Path(os.environ["RETCON_DIST"])


class Installed(unittest.TestCase):
    folder: Path

    @classmethod
    def setUpClass(cls) -> None:
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        install = Path(__file__).with_name("install")
        subprocess.run(
            [install, os.environ["RETCON_PYTHON"], DIST, cls.folder / "venv"], check=True
        )
        shutil.copytree(EXAMPLE, cls.folder, dirs_exist_ok=True)

    def start(self, *arguments: str) -> subprocess.Popen[str]:
        command = [str(self.folder / "venv/bin/python"), "-E", "-W", "error", *arguments]
        process = subprocess.Popen(command, cwd=self.folder, stdout=subprocess.PIPE, text=True)
        self.enterContext(process)
        self.addCleanup(process.kill)
        return process

    def output(self, process: subprocess.Popen[str]) -> str:
        printed, _ = process.communicate()
        self.assertEqual(process.returncode, 0, process.args)
        return printed

    def test_the_wheel_is_for_this_platform_and_needs_no_other(self) -> None:
        [wheel] = DIST.glob("*.whl")
        self.assertRegex(wheel.name, r"^retcon-[\d.]+-py3-none-linux_\w+\.whl$")
        with zipfile.ZipFile(wheel) as archive:
            names = archive.namelist()
            [metadata] = (archive.read(name) for name in names if name.endswith("/METADATA"))
        self.assertLessEqual({"retcon/libretcon.so", "retcon/py.typed"}, set(names))
        self.assertNotIn(b"Requires-Dist", metadata)
        mapped = "import retcon; print(open('/proc/self/maps').read())"
        libraries = re.findall(r"\S+libretcon\S+", self.output(self.start("-c", mapped)))
        self.assertEqual({Path(path).is_relative_to(self.folder) for path in libraries}, {True})

    def test_tanks_hit_each_other_in_the_simulator(self) -> None:
        lines = self.output(self.start("main.py")).splitlines()
        server, *clients = map(json.loads, lines)
        self.assertEqual([client["hash"] for client in clients], [server["hash"]] * 2)
        self.assertTrue(all(client["hits"] > 0 and client["blasts"] > 0 for client in clients))

    def test_two_processes_play_tanks_over_udp(self) -> None:
        with socket.socket(type=socket.SOCK_DGRAM) as probe:
            probe.bind(("127.0.0.1", 0))
            address = f"127.0.0.1:{probe.getsockname()[1]}"
        flags = "main.py", "--mode", "peers", "--ticks", "30", "--machine"
        first = self.start(*flags, "0", "--listen", address)
        second = self.start(*flags, "1", "--listen", "127.0.0.1:0", "--peer", f"0={address}")
        ours, theirs = (json.loads(self.output(process)) for process in (first, second))
        self.assertEqual((ours["tick"], ours["hash"]), (29, theirs["hash"]))

    def test_each_sample_in_the_manual_runs_or_quotes_the_example(self) -> None:
        page = (ROOT / "docs/python.md").read_text()
        samples = re.findall(r"^```python\n(.*?)^```", page, re.MULTILINE | re.DOTALL)
        source = "".join(path.read_text() for path in EXAMPLE.glob("*.py"))
        programs = [sample for sample in samples if sample.startswith(("import ", "from "))]
        self.assertTrue(0 < len(programs) < len(samples))
        for sample in samples:
            with self.subTest(sample):
                if sample in programs:
                    self.output(self.start("-c", sample))
                else:
                    self.assertTrue(sample in source or textwrap.indent(sample, "    ") in source)
