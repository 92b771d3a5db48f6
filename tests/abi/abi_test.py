"""The C API, as a program in another language meets it."""

import ctypes
import json
import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def run(*command) -> subprocess.CompletedProcess:
    return subprocess.run(command, capture_output=True, text=True, check=False, timeout=300)


class Example(unittest.TestCase):
    def test_c_plays_the_same_match_as_cpp(self):
        in_c, in_cpp = run(os.environ["TANKS_C"]), run(os.environ["TANKS"], "--players", "4")
        self.assertEqual((in_c.returncode, in_c.stdout), (0, in_cpp.stdout), in_c.stderr)
        for machine in map(json.loads, in_c.stdout.splitlines()):
            self.assertTrue(machine["finished"] and machine["hits"] and machine["blasts"], machine)

    def test_the_manual_quotes_it(self):
        source = "".join(path.read_text() for path in (ROOT / "examples/tanks/c").iterdir())
        quotes = re.findall(r"```c quote\n(.*?)```", (ROOT / "docs/c.md").read_text(), re.DOTALL)
        self.assertGreaterEqual(len(quotes), 3)
        for quote in quotes:
            self.assertIn(quote, source)


class Library(unittest.TestCase):
    def setUp(self):
        self.scratch = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.library = Path(os.environ["LIBRARY"])

    def test_the_headers_and_the_exports_are_as_recorded(self):
        result = run(ROOT / "scripts/abi", "--library", self.library)
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)

    def test_its_name_and_its_version_are_those_of_the_headers(self):
        common = (ROOT / "include/retcon/common.h").read_text()
        parts = re.findall(r"#define RETCON_VERSION_\w+ (\d+)", common)
        self.assertIn(
            f"soname: [libretcon.so.{parts[0]}]", run("readelf", "-d", self.library).stdout
        )
        version = ctypes.CDLL(str(self.library)).retcon_version
        version.restype = ctypes.c_char_p
        self.assertEqual(version().decode(), ".".join(parts))

    def test_each_kind_of_break_is_found_and_an_addition_is_none(self):
        shutil.copytree(ROOT / "include", self.scratch / "include")
        (self.scratch / "bindings").mkdir()
        shutil.copy(ROOT / "bindings/abi.json", self.scratch / "bindings")
        headers = list(self.scratch.glob("include/retcon/*.h"))
        for old, new in {
            "RETCON_F64 = 11": "RETCON_F64 = 12",
            "RETCON_MAX_REGIONS = 64": "RETCON_MAX_REGIONS = 63",
            "void retcon_match_leave(": "int retcon_match_leave(",
            "bool retcon_match_active(": "bool retcon_match_alive(",
            "  int32_t rtt_us;": "  int32_t pings; int32_t rtt_us;",
            "} retcon_slot;": "int32_t more; } retcon_slot;",
            "} retcon_options;": "bool more; } retcon_options;",
            "double reserved[3];": "double more; double reserved[3];",
            "} retcon_receipt;": "retcon_query query; } retcon_receipt;",
            "} retcon_link_stats;": "} retcon_link_stats; retcon_stats retcon_more(void);",
            # These are additions.
            "RETCON_MAX_FIELDS = 256": "RETCON_MAX_FIELDS = 512",
            "} retcon_stats;": "int64_t more; } retcon_stats;",
            "} retcon_event;": "int32_t more; } retcon_event;",
            "} retcon_step;": "int32_t more; } retcon_step;",
        }.items():
            (header,) = (path for path in headers if old in path.read_text())
            header.write_text(header.read_text().replace(old, new))
        result = run(ROOT / "scripts/abi", "--record", "--root", self.scratch)
        self.assertEqual(result.returncode, 1)
        self.assertCountEqual(
            re.findall(r"a break: (\w+)", result.stdout),
            [
                "RETCON_F64",
                "RETCON_MAX_REGIONS",
                "retcon_match_leave",
                "retcon_match_active",
                "retcon_link_stats",
                "retcon_slot",
                "retcon_options",
                "retcon_impairment",
                "retcon_receipt",
                "retcon_more",
            ],
        )

    def test_every_function_takes_null_and_none_calls_that_success(self):
        functions = json.loads((ROOT / "bindings/abi.json").read_text())["functions"]
        exported = run("nm", "--dynamic", "--defined-only", "--just-symbols", self.library).stdout
        lines = ["#include <stdio.h>"]
        lines += [f"#include <retcon/{path.name}>" for path in ROOT.glob("include/retcon/*.h")]
        lines.append("int main(void) { retcon_error error;")
        for name in exported.split():
            kinds = [kind for _, kind in functions[name]["parameters"]]
            zeros = ["&error" if kind == "retcon_error *" else f"({kind}){{0}}" for kind in kinds]
            call = f"{name}({', '.join(zeros)})"
            lines.append(f'error.message[0] = 0; fputs("{name}\\n", stderr);')
            is_status = functions[name]["returns"] == "retcon_status"
            lines.append(
                f"if (!{call} || !error.message[0]) return 1;" if is_status else f"{call};"
            )
        source = self.scratch / "nulls.c"
        source.write_text("\n".join([*lines, "return 0; }\n"]))
        program = self.scratch / "nulls"
        flags = [
            "-std=c99",
            "-pedantic-errors",
            f"-I{ROOT}/include",
            f"-Wl,-rpath,{self.library.parent}",
        ]
        built = run("cc", *flags, source, self.library, "-o", program)
        self.assertEqual(built.returncode, 0, built.stderr)
        result = run(program)
        self.assertEqual(result.returncode, 0, result.stderr.split()[-1])
        self.assertGreater(len(result.stderr.split()), 100)
