"""The benchmarks' guard, run on a copy of bench/ whose record has been changed."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
KEY = "recordings.mixer"


class Guard(unittest.TestCase):
    def setUp(self):
        self.root = Path(self.enterContext(tempfile.TemporaryDirectory()))
        shutil.copytree(ROOT / "bench", self.root / "bench")
        (self.root / "docs").mkdir()
        self.page = Path(shutil.copy(ROOT / "docs/performance.md", self.root / "docs"))
        self.record = self.root / "bench/recorded.json"

    def bench(self, *flags, programs=os.environ["PROGRAMS"]):
        script = self.root / "bench/figures.py"
        command = [sys.executable, "-B", script, "--programs", programs, "--only", "recordings"]
        return subprocess.run([*command, *flags], capture_output=True, text=True)

    def change_record(self, change):
        record = json.loads(self.record.read_text())
        change(record["quick"])
        self.record.write_text(json.dumps(record))

    def expect_failure(self, cause, **options):
        run = self.bench("--quick", **options)
        self.assertEqual(run.returncode, 1, run.stdout)
        self.assertIn(cause, run.stderr)
        return run

    def test_a_count_passes_as_recorded_and_fails_once_it_is_three_percent_worse(self):
        self.assertEqual(self.bench("--record").returncode, 0)
        self.assertEqual(self.bench("--quick").returncode, 0)
        self.change_record(lambda run: run.update({KEY: [size / 1.03 for size in run[KEY]]}))
        self.assertIn("WORSE", self.expect_failure("past its ceiling").stdout)

    def test_a_count_without_a_record_fails(self):
        self.change_record(lambda run: run.pop(KEY))
        self.expect_failure(f"{KEY} is not recorded")

    def test_a_page_that_differs_from_the_record_fails(self):
        self.page.write_text(self.page.read_text().replace("| ≤ 600 |", "| ≤ 700 |"))
        self.expect_failure("are not those of")

    def test_a_benchmark_that_fails_is_named(self):
        (self.root / "retcon").symlink_to(shutil.which("false"))
        self.expect_failure("exited with 1", programs=self.root)
